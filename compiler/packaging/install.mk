PREFIX ?= /usr/local
DIST_DIR ?= $(BUILD)
VERSION := $(shell sed -n 's/.*BAKEPROP_VERSION "\(.*\)"/\1/p' runtime/version.h)
PACKAGES_FOR_deb = $(BUILD_PACKAGES) dpkg-dev
PACKAGES_FOR_distcheck = $(PACKAGES_FOR_deb) git util-linux

# Each is PLACE=SOURCE, where PLACE is under PREFIX.
INSTALLED_DATA = share/bash-completion/completions/bakeprop=compiler/packaging/completion.bash \
    share/vim/vimfiles/syntax/bakeprop.vim=grammar/vim/syntax/bakeprop.vim \
    share/vim/vimfiles/ftdetect/bakeprop.vim=grammar/vim/ftdetect/bakeprop.vim \
    share/bakeprop/bakeprop.tmLanguage.json=grammar/bakeprop.tmLanguage.json \
    $(foreach file,$(wildcard *.md docs/*.*) $(EXAMPLE_FILES),share/doc/bakeprop/$(file)=$(file))
EXAMPLE_FILES = $(filter %.nn %.csv %.c %.cpp %.h %.py %.ld %.txt %/Makefile, \
    $(call files_under,examples,*))
INSTALLED_MANUAL = share/man/man1/bakeprop.1
export INSTALL_ROOT = $(DESTDIR)$(PREFIX)

.PHONY: install uninstall dist deb distcheck

install: $(BUILD)/bakeprop
	install -D $< "$$INSTALL_ROOT/bin/bakeprop"
	@manual=$$(sh compiler/packaging/manual.sh $<) && printf '%s\n' "$$manual" | \
	    install -D -m 644 /dev/stdin "$$INSTALL_ROOT/$(INSTALLED_MANUAL)"
	@for pair in $(INSTALLED_DATA); do \
	    install -D -m 644 "$${pair#*=}" "$$INSTALL_ROOT/$${pair%=*}" || exit; done

uninstall:
	@for pair in bin/bakeprop $(INSTALLED_MANUAL) $(INSTALLED_DATA); do \
	    rm -f "$$INSTALL_ROOT/$${pair%=*}" || exit; done
	@for folder in "$$INSTALL_ROOT/share/bakeprop" "$$INSTALL_ROOT/share/doc/bakeprop"; do \
	    [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done

dist:
	@mkdir -p '$(DIST_DIR)'
	git archive --prefix=bakeprop-$(VERSION)/ -o '$(DIST_DIR)/bakeprop-$(VERSION).tar.gz' HEAD

deb: packages
	@rm -rf '$(DIST_DIR)/deb'
	@$(MAKE) $(PARALLEL) --silent install PREFIX=/usr DESTDIR='$(DIST_DIR)/deb'
	@sh compiler/packaging/deb.sh '$(DIST_DIR)/deb' $(VERSION)

distcheck: packages
	@sh tests/install/distcheck.sh
