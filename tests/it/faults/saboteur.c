/* Runs a program, and makes its file system fail at a chosen point.
 *
 *     saboteur FAULT POINT PROGRAM [ARGUMENT...]
 *
 * Each system call that changes a file is one point, counted from 1 across all threads.
 *
 *     kill     SIGKILL, just before that call
 *     full     from that call on, whatever needs room fails with ENOSPC
 *     rename   only renames are counted, and that one fails with EIO
 *     renames  likewise, and so does every later one
 *     flush    only fdatasync is counted, and from that one on it is refused, as F_FULLFSYNC is by an SMB share
 *
 * POINT 0 never comes. The last line on stderr is "points N", the number that were reached.
 *
 * It uses seccomp, not LD_PRELOAD, because the product makes some calls without the C library.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum effect { NONE, WRITE, CREATE, MAKE, RENAME, REMOVE };

static const struct {
    int number;
    enum effect effect;
} CALLS[] = {
    {SYS_write, WRITE},     {SYS_writev, WRITE}, {SYS_pwrite64, WRITE},   {SYS_ftruncate, WRITE},
    {SYS_fallocate, WRITE}, {SYS_fsync, WRITE},  {SYS_fdatasync, WRITE},  {SYS_openat, CREATE},
    {SYS_mkdirat, MAKE},    {SYS_linkat, MAKE},  {SYS_renameat2, RENAME}, {SYS_unlinkat, REMOVE},
#ifdef SYS_renameat
    {SYS_renameat, RENAME},
#endif
#ifdef SYS_rename
    {SYS_mkdir, MAKE},      {SYS_link, MAKE},    {SYS_rename, RENAME},    {SYS_unlink, REMOVE},
    {SYS_rmdir, REMOVE},
#endif
};
enum { CALL_COUNT = sizeof CALLS / sizeof *CALLS, CANNOT_RUN = 125 };

static const char *fault;
static long chosen_point;
static _Atomic long points;
static _Atomic pid_t child;
static int listener;
static sem_t listening;

static enum effect effect_of(const struct seccomp_notif *call) {
    enum effect effect = NONE;
    for (int i = 0; i < CALL_COUNT; i++)
        if (CALLS[i].number == call->data.nr) effect = CALLS[i].effect;
    if (effect == CREATE && !(call->data.args[2] & O_CREAT)) return NONE;
    if (effect == WRITE) {
        /* Pipes and the like are not on the disk. */
        char path[64];
        struct stat file;
        snprintf(path, sizeof path, "/proc/%u/fd/%d", call->pid, (int)call->data.args[0]);
        if (stat(path, &file) != 0 || !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode))) return NONE;
    }
    return effect;
}

/* The error that a call gets; 0 lets it through. */
static int judge(const struct seccomp_notif *call) {
    if (strcmp(fault, "flush") == 0)
        return call->data.nr == SYS_fdatasync && ++points >= chosen_point && chosen_point != 0 ? ENOTSUP : 0;
    enum effect effect = effect_of(call);
    int counts_renames = strncmp(fault, "rename", 6) == 0;
    if (effect == NONE || (counts_renames && effect != RENAME)) return 0;
    if (++points < chosen_point || chosen_point == 0) return 0;
    if (counts_renames) return points == chosen_point || strcmp(fault, "renames") == 0 ? EIO : 0;
    if (strcmp(fault, "full") == 0) return effect == RENAME || effect == REMOVE ? 0 : ENOSPC;
    while (child == 0)
        sched_yield();
    kill(child, SIGKILL);
    return EIO;
}

static void *supervise(void *unused) {
    sem_wait(&listening);
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) continue;
        struct seccomp_notif_resp answer = {.id = call.id, .error = -judge(&call)};
        answer.flags = answer.error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE;
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

/* Covers the calling thread and the processes that it starts. */
static int listen_to_calls(void) {
    struct sock_filter filter[CALL_COUNT + 3] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (int i = 0; i < CALL_COUNT; i++)
        filter[1 + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALLS[i].number, CALL_COUNT - i, 0);
    filter[CALL_COUNT + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    filter[CALL_COUNT + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    struct sock_fprog program = {CALL_COUNT + 3, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return -1;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
}

int main(int argc, char **argv) {
    if (argc < 4) return CANNOT_RUN;
    fault = argv[1];
    chosen_point = atol(argv[2]);

    pthread_t supervisor;
    sem_init(&listening, 0, 0);
    if (pthread_create(&supervisor, NULL, supervise, NULL) != 0 || (listener = listen_to_calls()) < 0) {
        perror("saboteur: seccomp");
        return CANNOT_RUN;
    }
    sem_post(&listening);

    pid_t started = fork();
    if (started < 0) return CANNOT_RUN;
    if (started == 0) {
        execv(argv[3], argv + 3);
        _exit(CANNOT_RUN);
    }
    child = started;
    int status;
    if (waitpid(started, &status, 0) != started) return CANNOT_RUN;
    fprintf(stderr, "\npoints %ld\n", points);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
