//! Each file of an archive is damaged in turn, and a user does what the hints say.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::mail::{numbered, numbered_titles};
use crate::support::released::Released;
use crate::support::{Ran, Sandbox, files_under, strings};

const LISTED: &str = "archive/listed.mbox";
const SEARCH: [&str; 4] = ["search", "horn OR change", "--count", "--unseen=daily"];

#[derive(Clone, Copy, Debug)]
enum Damage {
    Removed,
    Emptied,
    CutInHalf,
    BitFlipped,
}

impl Damage {
    const ALL: [Damage; 4] = [
        Damage::Removed,
        Damage::Emptied,
        Damage::CutInHalf,
        Damage::BitFlipped,
    ];

    fn strike(self, path: &Path) {
        let mut bytes = fs::read(path).unwrap();
        let middle = bytes.len() / 2;
        match self {
            Damage::Removed => return fs::remove_file(path).unwrap(),
            Damage::Emptied => bytes.clear(),
            Damage::CutInHalf => bytes.truncate(middle),
            Damage::BitFlipped if bytes.is_empty() => bytes.push(0x80),
            Damage::BitFlipped => bytes[middle] ^= 0x80,
        }
        fs::write(path, bytes).unwrap();
    }
}

/// One file of each kind that is not mail, by its path in the sandbox.
fn own_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let mut extensions = HashSet::new();
    let mut files = Vec::new();
    for path in files_under(&sandbox.path("archive")) {
        let is_first_of_its_kind = match path.extension() {
            Some(extension) if extension == "mail" || extension == "mbox" => false,
            Some(extension) => extension == "toml" || extensions.insert(extension.to_owned()),
            None => true,
        };
        if is_first_of_its_kind {
            files.push(path.strip_prefix(sandbox.path("")).unwrap().into());
        }
    }
    files
}

fn copy_of(original: &Sandbox) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&original.path("archive"), "archive");
    sandbox
}

/// Runs the command until it works, or until all that it asks for is the source that is away.
/// Returns all that was said.
fn follow_hints(sandbox: &Sandbox, command: &[&str]) -> String {
    let mut said = String::new();
    let mut next = command.to_vec();
    for _ in 0..8 {
        let Ran { code, err, .. } = sandbox.run(&next);
        said += &err;
        let hint = err.rsplit_once("hint: ").unwrap_or_default().1;
        let error = err.rsplit_once("error: ").unwrap_or_default().1;
        let (file, cause) = error.split_once(": ").unwrap_or_default();
        let lacks_only_source =
            hint.starts_with("everything else is indexed") && !sandbox.path(LISTED).exists();
        if matches!(code, Some(0 | 1)) || lacks_only_source {
            if next == command {
                return said;
            }
            next = command.to_vec();
        } else if hint.contains("`hunkmail reindex`") {
            next = vec!["reindex"];
        } else if hint.contains("list the sources again") {
            next = vec!["index", LISTED];
        } else if hint.contains("or empty it") {
            fs::write(file, "").unwrap();
        } else if hint.contains("delete that line") {
            delete_line(file, cause.split(' ').nth(1).unwrap().parse().unwrap());
        } else {
            panic!("this hint leads nowhere:\n{said}");
        }
    }
    panic!("the hints go in a circle:\n{said}");
}

fn delete_line(file: &str, number: usize) {
    let bytes = fs::read(file).unwrap();
    let mut lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    lines.remove(number - 1);
    fs::write(file, lines.concat()).unwrap();
}

fn sorted_titles(sandbox: &Sandbox) -> Vec<String> {
    let mut titles = sandbox.titles("");
    titles.sort();
    titles
}

/// While a source is away, only damage to one of `vital_files` may keep its mail from being found.
fn sweep(original: &Sandbox, vital_files: &[&str]) {
    let titles = sorted_titles(original);
    let ids = strings(&original.search(""), "id");
    for file in own_files(original) {
        for damage in Damage::ALL {
            for is_online in [true, false] {
                println!("{} {damage:?}, online: {is_online}", file.display());
                let sandbox = copy_of(original);
                damage.strike(&sandbox.path("").join(&file));
                if !is_online {
                    fs::rename(sandbox.path(LISTED), sandbox.path("away")).unwrap();
                }

                let mut said = follow_hints(&sandbox, &["index"]);
                let searched = follow_hints(&sandbox, &SEARCH);
                // What `index` has let pass, no search refuses. It does not read what was seen.
                assert!(!searched.contains("error") || searched.contains(".seen"));
                if !is_online {
                    if sorted_titles(&sandbox) != titles {
                        assert!(vital_files.iter().any(|name| file.ends_with(name)));
                        assert!(said.contains("a damaged index, kept"), "{said}");
                    }
                    fs::rename(sandbox.path("away"), sandbox.path(LISTED)).unwrap();
                    said += &sandbox.run(&["index"]).ok().err;
                }

                sandbox.run(&["check"]).ok();
                let hits = sandbox.search("");
                assert_eq!(hits.len(), titles.len(), "{said}");
                let new_ids = strings(&hits, "id");
                for id in ids.iter().filter(|id| !new_ids.contains(id)) {
                    let is_kept = sandbox.run(&["show", id]).code == Some(0);
                    assert!(is_kept || said.contains("may lead nowhere"), "{said}");
                }
                for debug_form in ["(\"", "Error", " { "] {
                    assert!(!said.contains(debug_form), "{said}");
                }
            }
        }
    }
}

#[test]
fn the_hints_mend_any_file_of_format_1() {
    sweep(&Released::open("1").sandbox, &["records", "meta.json"]);
}

#[test]
fn the_hints_mend_any_file_of_format_2() {
    sweep(&Released::open("2").sandbox, &["records", "manifest"]);
}

#[test]
fn the_hints_mend_any_file_of_an_archive_of_today() {
    let sandbox = Sandbox::new();
    sandbox.write(LISTED, numbered(0..3));
    sandbox.write("archive/data/id-aliases.txt", "# ids\n0a 0b\n0c 0d\n");
    sandbox.run(&["index", LISTED]).ok();
    sandbox.deliver(&numbered(3..4)).ok();
    sandbox.run(&["search", "--unseen=daily", "period_1"]).ok();
    sweep(&sandbox, &["records"]);
}

#[test]
fn an_id_that_changes_outlives_damage_to_all_but_its_record() {
    let released = Released::open("1-misread");
    let old_id = released.shown[0]["id"].as_str().unwrap();
    for file in own_files(&released.sandbox) {
        let sandbox = copy_of(&released.sandbox);
        Damage::Removed.strike(&sandbox.path("").join(&file));
        if file.starts_with("archive/index") {
            let ran = sandbox.run(&["reindex", "--quiet"]).ok();
            if file.ends_with("records") {
                ran.says("may lead nowhere");
            } else {
                assert_eq!(ran.err, "", "{}", file.display());
                assert_ne!(sandbox.show(old_id)["id"], old_id);
            }
        }
    }
}

#[test]
fn the_loss_of_an_index_that_kept_no_id_log_is_named_once() {
    let sandbox = Released::open("1-misread").sandbox;
    for is_first_time in [true, false] {
        fs::remove_dir_all(sandbox.path("archive/index")).unwrap();
        let ran = sandbox.run(&["index", "--quiet"]).ok();
        assert_eq!(ran.err.contains("may lead nowhere"), is_first_time);
    }
}

fn in_generation(sandbox: &Sandbox, name: &str) -> PathBuf {
    let mut files = files_under(&sandbox.path("archive/index")).into_iter();
    files.find(|path| path.ends_with(name)).unwrap()
}

/// Mails 0 and 1 are in `box`, and 2 and 3 in `listed.mbox`, which is away.
fn with_source_away() -> Sandbox {
    let sandbox = Sandbox::with_mail(numbered(0..2));
    sandbox.write(LISTED, numbered(2..4));
    sandbox.run(&["index", LISTED]).ok();
    fs::rename(sandbox.path(LISTED), sandbox.path("away")).unwrap();
    sandbox
}

#[test]
fn a_search_finds_the_generation_that_current_does_not_name() {
    let sandbox = with_source_away();
    fs::remove_file(sandbox.path("archive/index/CURRENT")).unwrap();
    fs::create_dir(sandbox.path("archive/index/generation-half")).unwrap();
    assert_eq!(sandbox.titles(""), numbered_titles(0..4));

    for current in ["format 3\ngeneration-other", "format 4\n", "format 1\n"] {
        sandbox.write("archive/index/CURRENT", format!("hunkmail index {current}"));
        sandbox.run(&["reindex"]).fails("listed.mbox");
        assert_eq!(sandbox.titles(""), numbered_titles(0..4));
    }
}

#[test]
fn records_whose_source_is_unknown_stay_only_while_one_is_away() {
    let sandbox = with_source_away();
    fs::remove_file(in_generation(&sandbox, "tables-0")).unwrap();
    sandbox.run(&["reindex"]).fails("listed.mbox");
    sandbox.run(&["index"]).fails("listed.mbox");
    assert_eq!(sandbox.titles(""), numbered_titles(0..4));
    sandbox.run(&["forget", LISTED]).ok().says("2 removed");
}

#[test]
fn blocks_whose_offsets_are_lost_are_found_one_after_another() {
    let sandbox = Sandbox::new();
    sandbox.write(LISTED, numbered(0..400));
    sandbox.run(&["index", LISTED]).ok();
    let before = sandbox.search("");
    fs::rename(sandbox.path(LISTED), sandbox.path("away")).unwrap();
    // The offsets are the first table that a commit saves.
    let tables = in_generation(&sandbox, "tables-0");
    let mut bytes = fs::read(&tables).unwrap();
    assert!(bytes[8] > 1, "there must be several blocks");
    bytes[9] ^= 0x80;
    fs::write(tables, bytes).unwrap();
    sandbox.run(&["search"]).fails("damaged");
    sandbox.run(&["reindex"]).fails("listed.mbox");
    assert_eq!(sandbox.search(""), before);
}

#[test]
fn damage_does_not_bring_back_what_was_forgotten() {
    let sandbox = with_source_away();
    sandbox.run(&["forget", "box"]).ok();
    fs::remove_file(in_generation(&sandbox, "tables-0")).unwrap();
    let pack = fs::read(in_generation(&sandbox, "records")).unwrap();
    sandbox.run(&["reindex"]).fails("a damaged index, kept");
    assert!(sandbox.titles("").is_empty());

    sandbox.run(&["index"]).fails("listed.mbox");
    let problems = &sandbox.status()["problems"];
    let kept = problems.as_object().unwrap().keys().next().unwrap();
    assert_eq!(fs::read(format!("{kept}/records")).unwrap(), pack);
}

#[test]
fn a_damaged_index_whose_source_list_is_lost_too_can_be_mended_either_way() {
    for (command, left) in [("index", 0..4), ("forget", 0..2)] {
        let sandbox = with_source_away();
        Damage::BitFlipped.strike(&in_generation(&sandbox, "manifest"));
        let only_box = format!("paths = [{:?}]", sandbox.path("box"));
        sandbox.write("archive/data/sources.toml", only_box);
        sandbox.run(&["reindex"]).fails("no longer lists");
        follow_hints(&sandbox, &[command, LISTED]);
        assert_eq!(sandbox.titles(""), numbered_titles(left));
    }
}

#[test]
fn a_disk_that_is_not_mounted_does_not_pass_for_deleted_mail() {
    for (folder, cause) in [
        ("disk", "not mounted"),
        ("archive/data", "missing or empty"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("{folder}/box"), numbered(0..2));
        sandbox.run(&["index", folder]).ok();
        fs::rename(sandbox.path(folder), sandbox.path("unmounted")).unwrap();
        fs::create_dir(sandbox.path(folder)).unwrap();
        // Without the time of its making, a new folder is like one that was emptied.
        if sandbox.path(folder).metadata().unwrap().created().is_err() {
            continue;
        }
        for command in ["index", "reindex"] {
            sandbox.run(&[command]).fails(cause);
            assert_eq!(sandbox.titles(""), numbered_titles(0..2));
        }

        fs::rename(sandbox.path("unmounted"), sandbox.path(folder)).unwrap();
        fs::remove_file(sandbox.path(&format!("{folder}/box"))).unwrap();
        sandbox.run(&["index"]).ok().says("2 removed");
    }
}
