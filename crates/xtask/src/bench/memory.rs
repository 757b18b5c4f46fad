//! The memory of a tree of processes, from `/proc`.
//!
//! GNU time reports only the largest single process, and so misses the git children of `index`.

use std::fs;

use serde::{Deserialize, Serialize};

/// In bytes.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Memory {
    pub resident: u64,
    /// Without mapped files, such as git's packs, whose pages the system can drop.
    pub anonymous: u64,
}

impl Memory {
    pub fn raise_to(&mut self, other: Memory) {
        self.resident = self.resident.max(other.resident);
        self.anonymous = self.anonymous.max(other.anonymous);
    }
}

struct Process {
    id: u64,
    parent: u64,
    memory: Memory,
}

/// The sum over all descendants of a process, without itself.
pub fn below(root: u32) -> std::io::Result<Memory> {
    let mut processes = Vec::new();
    for entry in fs::read_dir("/proc")?.flatten() {
        let is_process = entry.file_name().to_string_lossy().parse::<u64>().is_ok();
        // A process may end at any moment.
        if is_process
            && let Ok(status) = fs::read_to_string(entry.path().join("status"))
            && let Some(process) = parse_status(&status)
        {
            processes.push(process);
        }
    }
    Ok(sum_below(root.into(), &processes))
}

/// `None` for a process without memory of its own, such as a zombie.
fn parse_status(status: &str) -> Option<Process> {
    Some(Process {
        id: number(status, "Pid:")?,
        parent: number(status, "PPid:")?,
        memory: Memory {
            resident: number(status, "VmRSS:")? * 1024,
            anonymous: number(status, "RssAnon:")? * 1024,
        },
    })
}

/// From a line such as `VmRSS:    5120 kB`.
fn number(status: &str, label: &str) -> Option<u64> {
    let rest = status.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}

fn sum_below(root: u64, processes: &[Process]) -> Memory {
    let mut sum = Memory::default();
    for process in processes {
        if process.parent == root {
            let below = sum_below(process.id, processes);
            sum.resident += process.memory.resident + below.resident;
            sum.anonymous += process.memory.anonymous + below.anonymous;
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It has `kib` of anonymous memory, and as much again in mapped files.
    fn process(id: u64, parent: u64, kib: u64) -> Process {
        let resident = 2 * kib;
        let status = format!(
            "Name:\tgit\nPid:\t{id}\nPPid:\t{parent}\nVmRSS:\t {resident} kB\nRssAnon:\t {kib} kB\n"
        );
        parse_status(&status).unwrap()
    }

    #[test]
    fn children_and_grandchildren_count_and_others_do_not() {
        let processes = [
            process(10, 1, 1),
            process(11, 10, 2),
            process(12, 11, 4),
            process(13, 11, 8),
            process(20, 1, 16),
        ];
        let expected = Memory {
            resident: 28 * 1024,
            anonymous: 14 * 1024,
        };
        assert_eq!(sum_below(10, &processes), expected);
    }

    #[test]
    fn this_process_is_found_below_its_parent() {
        let memory = below(std::os::unix::process::parent_id()).unwrap();
        assert!(0 < memory.anonymous && memory.anonymous < memory.resident);
    }
}
