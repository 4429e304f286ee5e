//! Clocks, and running other programs.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The median time of each contender. They take turns, so that a change in the machine's load
/// falls on all alike, and each returns its own time, so that its preparation is left out.
pub fn side_by_side<const N: usize>(rounds: usize, mut contenders: [&mut dyn FnMut() -> Duration; N]) -> [Duration; N] {
    let mut times = [(); N].map(|()| Vec::with_capacity(rounds));
    for _ in 0..rounds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            times.push(contender());
        }
    }
    times.map(median)
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

/// The time that `work` takes, not counting the drop of its result.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _result = std::hint::black_box(work());
    start.elapsed()
}

/// The time of a whole process, which must succeed. Its output is read, since some tools skip
/// work when they write to the null device.
pub fn run(command: &mut Command) -> Duration {
    time(|| output(command))
}

/// What a process prints. It must succeed.
pub fn output(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Whether a program can be started.
pub fn installed(program: &str) -> bool {
    Command::new(program).arg("--version").stdin(Stdio::null()).output().is_ok()
}

/// The time of a whole process and, where GNU `time` is installed, its peak resident memory.
pub fn run_with_peak_memory(command: &mut Command) -> (Duration, Option<u64>) {
    if !Command::new("time").args(["-f", "%M", "true"]).output().is_ok_and(|probe| probe.status.success()) {
        return (run(command), None);
    }
    let log = tempfile::NamedTempFile::new().expect("the temporary folder is writable");
    let mut measured = Command::new("time");
    measured.args(["-f", "%M", "-o"]).arg(log.path()).arg(command.get_program()).args(command.get_args());
    measured.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => measured.env(name, value),
            None => measured.env_remove(name),
        };
    }
    let time = run(&mut measured);
    let kibibytes = std::fs::read_to_string(log.path()).ok().and_then(|text| text.trim().parse::<u64>().ok());
    (time, kibibytes.map(|peak| peak * 1024))
}
