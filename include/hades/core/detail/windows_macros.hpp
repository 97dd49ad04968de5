// Removes the macros `min` and `max` of <windows.h>, which would break every call of std::min and
// std::max. libstdc++ does the same by itself, and Microsoft's library does not.
#pragma once

#undef min
#undef max
