//! Runs a function in a forked copy of the process, within limits, and brings back what it writes.
//!
//! A lock that another thread holds at the fork stays taken in the child for ever. The C library
//! guards its own allocator against that. Rust's global allocator is the program's choice, and
//! mimalloc for one does not, so nothing in the child may allocate or free through it.

use std::io::{self, BufWriter, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;

use crate::import::ImportError;

const MAX_PROCESSOR_SECONDS: libc::rlim_t = 120;
/// Ends a child that waits for something and uses no time.
const MAX_WAIT_SECONDS: u32 = 600;
#[cfg(target_os = "linux")]
const MAX_MEMORY: libc::rlim_t = 1 << 30;
const DESCRIPTORS_TO_CLOSE: i32 = 1024;
/// What ends a child through no fault of the shader.
const OUTSIDE_SIGNALS: [i32; 5] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGKILL, libc::SIGALRM];
const CRASH_SIGNALS: [i32; 6] = [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGXCPU];

/// `lock` is held for the moment of the fork. The output is cut short if the child crashes.
pub(super) fn run(lock: &Mutex<impl Sized>, work: &mut dyn FnMut(&mut dyn Write)) -> Result<Vec<u8>, ImportError> {
    let (mut reader, child) = {
        let _held = lock.lock();
        let (reader, writer) = io::pipe()?;
        let mut writer = BufWriter::new(writer);
        // SAFETY: the child has only this thread. It takes no lock but the C library's and
        // glslang's, and leaves through `_exit` without running any destructor.
        match unsafe { libc::fork() } {
            -1 => return Err(io::Error::last_os_error().into()),
            0 => run_child(&mut writer, work),
            child => (reader, child),
        }
    };
    let mut output = Vec::new();
    let read = reader.read_to_end(&mut output);
    drop(reader);
    if wait_for(child).is_some_and(|signal| OUTSIDE_SIGNALS.contains(&signal)) {
        return Err(ImportError::Transient("the shader compiler was stopped\nThe next sync tries again.".to_owned()));
    }
    read?;
    Ok(output)
}

fn run_child(writer: &mut BufWriter<PipeWriter>, work: &mut dyn FnMut(&mut dyn Write)) -> ! {
    let _ = catch_unwind(AssertUnwindSafe(|| {
        confine(writer.get_ref().as_raw_fd());
        work(writer);
        writer.flush()
    }));
    // SAFETY: it only ends this process.
    unsafe { libc::_exit(0) }
}

/// Parts the child from its parent's files, locks and signal handlers, and sets its limits.
fn confine(kept_descriptor: i32) {
    // SAFETY: these calls take plain numbers and affect only the child, in which nothing uses
    // the closed descriptors again.
    unsafe {
        for descriptor in (0..DESCRIPTORS_TO_CLOSE).filter(|&descriptor| descriptor != kept_descriptor) {
            libc::close(descriptor);
        }
        for signal in OUTSIDE_SIGNALS.into_iter().chain(CRASH_SIGNALS) {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::alarm(MAX_WAIT_SECONDS);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        // At the hard limit the signal is SIGKILL, which would look as if it came from outside.
        let time = libc::rlimit { rlim_cur: MAX_PROCESSOR_SECONDS, rlim_max: MAX_PROCESSOR_SECONDS + 10 };
        libc::setrlimit(libc::RLIMIT_CPU, &time);
        #[cfg(target_os = "linux")]
        if let Some(pages) = mapped_pages() {
            let most = pages * libc::sysconf(libc::_SC_PAGESIZE) as libc::rlim_t + MAX_MEMORY;
            libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: most, rlim_max: most });
        }
    }
}

#[cfg(target_os = "linux")]
fn mapped_pages() -> Option<libc::rlim_t> {
    let mut line = [0; 128];
    let length = std::fs::File::open("/proc/self/statm").ok()?.read(&mut line).ok()?;
    str::from_utf8(&line[..length]).ok()?.split(' ').next()?.parse().ok()
}

/// The signal that ended the child, if one did.
fn wait_for(child: libc::pid_t) -> Option<i32> {
    let mut status = 0;
    // SAFETY: `status` outlives the call.
    while unsafe { libc::waitpid(child, &mut status, 0) } == -1 {
        if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return None;
        }
    }
    libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status))
}
