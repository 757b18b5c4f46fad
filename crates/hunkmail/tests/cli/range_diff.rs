//! `series --diff` says from the mail alone what `git range-diff` says from the repository, and also
//! pairs a patch that was reworked too much for git.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::support::mail::{diff, mail};
use crate::support::{Sandbox, tools};

const FILES: usize = 3;
const FUNCTIONS: usize = 6;

/// A patch that gives one function a body.
#[derive(Clone)]
struct Patch {
    function: usize,
    title: String,
    lines: Vec<String>,
}

/// Common lines make unrelated patches a little alike.
fn random_line(random: &mut Rng) -> String {
    match random.u8(..4) {
        0 => format!("\tcommon({});", random.u8(..3)),
        _ => format!("\tcall({});", random.u32(..)),
    }
}

fn random_patch(random: &mut Rng, function: usize) -> Patch {
    Patch {
        function,
        title: format!("f{function}: call {}", random.u32(..)),
        lines: (0..random.usize(1..25))
            .map(|_| random_line(random))
            .collect(),
    }
}

/// Drops, adds, rewords, amends and reorders.
fn next_version(random: &mut Rng, old: &[Patch]) -> Vec<Patch> {
    let mut new = Vec::new();
    for (position, mut patch) in old.iter().cloned().enumerate() {
        match random.u8(..8) {
            0 => continue,
            1 => new.push(random_patch(random, old.len() + position)),
            2 => patch.title += " at last",
            3..=5 => {
                for _ in 0..random.usize(1..=patch.lines.len()) {
                    let at = random.usize(..patch.lines.len());
                    patch.lines[at] = random_line(random);
                }
            }
            _ => {}
        }
        new.push(patch);
    }
    let (a, b) = (random.usize(..new.len()), random.usize(..new.len()));
    new.swap(a, b);
    new
}

fn file_after(patches: &[Patch], file: usize) -> String {
    let mut text = String::new();
    for function in (0..FUNCTIONS).map(|place| place * FILES + file) {
        text += &format!("void f{function}(void)\n{{\n\tenter({function});\n");
        for patch in patches.iter().filter(|patch| patch.function == function) {
            text += &(patch.lines.join("\n") + "\n");
        }
        text += &format!("\tleave({function});\n}}\n\n");
    }
    text
}

/// For `git fast-import`: the files after the patches, on top of the branch.
fn commit(branch: &str, title: &str, parent: &str, patches: &[Patch]) -> String {
    let mut stream = format!(
        "commit refs/heads/{branch}\n\
         committer Ada Lind <ada@example.org> 1700000000 +0000\n\
         data <<END\n{title}\nEND\n{parent}"
    );
    for file in 0..FILES {
        let text = file_after(patches, file);
        stream += &format!("M 644 inline {file}.c\ndata <<END\n{text}END\n");
    }
    stream
}

fn mail_both_versions(old: &[Patch], new: &[Patch]) -> Sandbox {
    let mut stream = commit("main", "Begin", "", &[]);
    for (branch, patches) in [("v1", old), ("v2", new)] {
        for (position, patch) in patches.iter().enumerate() {
            let parent = if position == 0 {
                "from refs/heads/main\n"
            } else {
                ""
            };
            stream += &commit(branch, &patch.title, parent, &patches[..=position]);
        }
    }
    let sandbox = Sandbox::new();
    sandbox.write("stream", stream);
    let script = "git init -q -b main work; cd work; git fast-import --quiet <../stream
        git config user.name 'Ada Lind'; git config user.email ada@example.org
        for v in 1 2; do
            git format-patch --stdout --thread --cover-letter -v$v main..v$v |
                sed \"s/... SUBJECT HERE .../Fill the functions/; s/^Date: .*/Date: $v Jun 2024 09:00 +0000/; s/[.]git[.]/.v$v./\"
        done >../box
        hunkmail index ../box";
    sandbox.shell(script).ok();
    sandbox
}

/// How many more of each line the new patch has. Two shortest diffs may keep different lines, but
/// agree on this.
type Gains<'a> = BTreeMap<&'a str, i32>;

/// The headings without their ids, each with what changed below it.
fn outline(range_diff: &str) -> Vec<(String, Gains<'_>)> {
    let mut outline: Vec<(String, Gains)> = Vec::new();
    for line in range_diff.lines() {
        if let Some(added) = line.strip_prefix("    +") {
            *outline.last_mut().unwrap().1.entry(added).or_default() += 1;
        } else if let Some(removed) = line.strip_prefix("    -") {
            *outline.last_mut().unwrap().1.entry(removed).or_default() -= 1;
        } else if !line.starts_with("    ") {
            let words: Vec<&str> = line.split_whitespace().collect();
            let heading = [&words[..1], &words[2..4], &words[5..]].concat().join(" ");
            outline.push((heading, Gains::new()));
        }
    }
    for (_, gains) in &mut outline {
        gains.retain(|_, gain| *gain != 0);
    }
    outline
}

fn pairs(range_diff: &str) -> BTreeSet<(String, Gains<'_>)> {
    let mut pairs = BTreeSet::from_iter(outline(range_diff));
    pairs.retain(|(heading, _)| heading.contains(['=', '!']));
    pairs
}

#[test]
fn patches_differ_as_git_says_and_a_reworked_one_stays_paired() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let rounds = std::env::var("HUNKMAIL_TEST_SEEDS").map_or(5, |count| count.parse().unwrap());
    let mut signs = BTreeSet::new();
    for seed in 0..rounds {
        let mut random = Rng::with_seed(seed);
        let functions = 0..FILES * FUNCTIONS / 2;
        let old: Vec<_> = functions.map(|at| random_patch(&mut random, at)).collect();
        let new = next_version(&mut random, &old);
        let sandbox = mail_both_versions(&old, &new);
        let from_git = sandbox.shell("git -C work range-diff main v1 v2").ok().out;
        let cover = sandbox.search("is:cover").remove(0);
        let id = cover["id"].as_str().unwrap();
        let from_mail = sandbox.run(&["series", id, "--diff"]).ok().out;
        // Either may also pair a dropped patch with an added one, if they are a little alike.
        let is_one_patch = |(heading, _): &(String, Gains)| {
            let numbers = heading
                .split([':', ' '])
                .filter_map(|word| word.parse::<usize>().ok());
            let numbers: Vec<usize> = numbers.collect();
            old[numbers[0] - 1].function == new[numbers[1] - 1].function
        };
        let [mut own, mut gits] = [pairs(&from_mail), pairs(&from_git)];
        own.retain(is_one_patch);
        gits.retain(is_one_patch);
        let kept = new.iter().filter(|patch| patch.function < old.len());
        assert_eq!(own.len(), kept.count(), "seed {seed}");
        assert!(gits.is_subset(&own), "seed {seed}");
        if pairs(&from_mail) == pairs(&from_git) {
            assert_eq!(outline(&from_mail), outline(&from_git), "seed {seed}");
        }
        for (heading, _) in outline(&from_git) {
            signs.extend(heading.chars().find(|sign| "=!<>".contains(*sign)));
        }
    }
    assert_eq!(signs.len(), 4, "{signs:?}");
}

#[test]
fn versions_are_picked_by_number_and_none_is_compared_with_a_gap_unasked() {
    let mut mbox = String::new();
    for (version, numbers) in [(1, 1..=2), (2, 2..=2), (3, 1..=2)] {
        let cover = 10 * version;
        mbox += &mail(cover, &format!("[PATCH v{version} 0/2] Fog"), "", "Two.");
        for number in numbers {
            let subject = format!("[PATCH v{version} {number}/2] part {number}");
            let parent = format!("In-Reply-To: <{cover}@example.org>\n");
            let change = diff(&format!("{number}.c"), &format!("+on({number});"));
            let body = format!("Try {}.\n---\n{change}", version.min(number));
            mbox += &mail(cover + number, &subject, &parent, &body);
        }
    }
    let sandbox = Sandbox::with_mail(mbox);
    let compare = |flags| sandbox.run_line(&format!("series 11@example.org --diff{flags}"));
    compare("").fails("missing 1/2").says("--partial");
    compare("=1..4").fails("no v4");
    compare("=1").fails("no earlier posting");
    compare("=one").fails("as in 1..3");

    let gap = compare(" --partial --format=json")
        .ok()
        .json_lines()
        .remove(0);
    assert_eq!(gap["patches"][0]["status"], "added");
    assert_eq!(gap["patches"][1]["old"]["number"], 2);
    let whole = compare(" v1..v3 --format=json").ok().json_lines().remove(0);
    assert_eq!(whole["old_version"], 1);
    assert_eq!(whole["patches"][0]["status"], "unchanged");
    let lines = whole["patches"][1]["hunks"][0]["lines"].as_array().unwrap();
    assert!(lines.contains(&"+    Try 2.".into()), "{lines:?}");
}
