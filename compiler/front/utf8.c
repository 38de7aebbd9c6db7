#include "compiler/front/utf8.h"

#include <utf8proc.h>

Character utf8_first(const char *text) {
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t bytes = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
    return bytes > 0 ? (Character){code, (int)bytes} : (Character){NOT_UTF8, 1};
}

bool is_control(int code) { return code < ' ' || (code >= 0x7F && code < 0xA0); }

int utf8_write(char *out, int code) {
    return (int)utf8proc_encode_char(code, (utf8proc_uint8_t *)out);
}
