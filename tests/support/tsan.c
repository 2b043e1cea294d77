/* GLib builds its locks from futexes, which ThreadSanitizer cannot see. These stand in front of
 * GLib's functions, for every library in the process, and tell it what they do. */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define EXPORT __attribute__((visibility("default"), no_sanitize("thread")))
#define REAL(function)                                                                             \
    static typeof(function) *real;                                                                 \
    if (!real)                                                                                     \
    *(void **)&real = dlsym(RTLD_NEXT, #function)

EXPORT void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock);
    real(mutex);
    __tsan_acquire(mutex);
}

EXPORT void g_mutex_unlock(GMutex *mutex)
{
    REAL(g_mutex_unlock);
    __tsan_release(mutex);
    real(mutex);
}

EXPORT void g_cond_wait(GCond *cond, GMutex *mutex)
{
    REAL(g_cond_wait);
    __tsan_release(mutex);
    real(cond, mutex);
    __tsan_acquire(mutex);
}

/* These are pthread mutexes, but tsan.supp hides whatever GLib calls. */
EXPORT void g_rec_mutex_lock(GRecMutex *mutex)
{
    REAL(g_rec_mutex_lock);
    real(mutex);
    __tsan_acquire(mutex);
}

EXPORT void g_rec_mutex_unlock(GRecMutex *mutex)
{
    REAL(g_rec_mutex_unlock);
    __tsan_release(mutex);
    real(mutex);
}
