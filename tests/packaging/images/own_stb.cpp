// Many programs compile stb's reader already, and not its writer.
#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>
