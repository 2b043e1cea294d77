/* Preloaded, this makes files named video* in the working folder pass for /dev/video*, and for
 * v4l2loopback devices labelled Regrade. The real devices are hidden. Frames are appended to the
 * file, and one that is not empty is busy. */
#include <dlfcn.h>
#include <glob.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORT int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)
{
    typeof(glob) *real = dlsym(RTLD_NEXT, "glob64");

    return real(strcmp(pattern, "/dev/video*") ? pattern : "video*", flags, on_error, found);
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    struct stat file;

    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (_IOC_TYPE(request) != 'V' || fstat(fd, &file) || !S_ISREG(file.st_mode))
        return (int)syscall(SYS_ioctl, fd, request, argument);
    if (request == VIDIOC_QUERYCAP)
        *(struct v4l2_capability *)argument = (struct v4l2_capability){"v4l2 loopback", "Regrade"};
    if (request == VIDIOC_S_FMT && file.st_size)
        ((struct v4l2_format *)argument)->fmt.pix.width = 2;
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
