#include "compiler/front/utf8.h"

static const int smallest_code_of_length[] = {0, 0, 0x80, 0x800, 0x10000};

Character utf8_first(const char *text) {
    const Character invalid = {NOT_UTF8, 1};
    int lead = (unsigned char)text[0];
    if (lead < 0x80)
        return (Character){lead, 1};
    if (lead < 0xC0 || lead >= 0xF8)
        return invalid;
    int bytes = 2 + (lead >= 0xE0) + (lead >= 0xF0), code = lead & 0x7F >> bytes;
    for (int i = 1; i < bytes; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return invalid;
        code = code << 6 | (text[i] & 0x3F);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (surrogate || code < smallest_code_of_length[bytes] || code > LAST_CODE_POINT)
        return invalid;
    return (Character){code, bytes};
}

bool is_control(int code) { return code < ' ' || (code >= 0x7F && code < 0xA0); }

int utf8_write(char *out, int code) {
    int bytes = 4;
    while (code < smallest_code_of_length[bytes])
        bytes--;
    for (int i = bytes - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(bytes == 1 ? code : 0xF00 >> bytes | code);
    return bytes;
}
