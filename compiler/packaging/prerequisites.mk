# `make GOAL` first installs the Debian packages in PACKAGES_FOR_GOAL. Plain `make` has no such list.
WANTED_PACKAGES = $(sort $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_FOR_$(goal))))

.PHONY: packages
packages:
	@sh compiler/packaging/install-packages.sh $(WANTED_PACKAGES)

$(BUILD)/tools-found: | $(if $(WANTED_PACKAGES),packages)
	@mkdir -p $(@D)
	@sh compiler/packaging/find-tools.sh $@ $(CC) $(CPPFLAGS) $(LDFLAGS)
