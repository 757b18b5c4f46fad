//! Whether a series is meant for a given repository, judged by the paths that it changes.

use hunkmail_parse::{File, Record, Status};
use rustc_hash::FxHashSet;

/// The files at a repository's tip, and the folders that hold them.
pub struct ProjectPaths(FxHashSet<String>);

impl ProjectPaths {
    /// From the paths of its files.
    pub fn new(files: Vec<String>) -> ProjectPaths {
        let mut paths = FxHashSet::default();
        for file in files {
            let mut path = file.as_str();
            while let Some((folder, _name)) = path.rsplit_once('/')
                && !paths.contains(folder)
            {
                paths.insert(folder.into());
                path = folder;
            }
            paths.insert(file);
        }
        ProjectPaths(paths)
    }

    /// Most of the changed files must fit: `Makefile` and `README` are in every project.
    pub(super) fn may_take(&self, patches: &[Record]) -> bool {
        let mut balance = 0;
        for file in patches.iter().flat_map(|patch| &patch.files) {
            match self.has_place_for(file) {
                Some(true) => balance += 1,
                Some(false) => balance -= 1,
                None => {}
            }
        }
        balance >= 0
    }

    /// The folder is enough, since the file may be new, or gone by now. `None` if nothing tells.
    fn has_place_for(&self, file: &File) -> Option<bool> {
        let path = file.old_path.as_ref().unwrap_or(&file.path);
        let Some((folder, _name)) = path.rsplit_once('/') else {
            let is_absent = !self.0.contains(path) && file.status != Status::Added;
            return is_absent.then_some(false);
        };
        // A new test or driver often comes with a folder of its own.
        let above = folder
            .rsplit_once('/')
            .filter(|_| file.status == Status::Added);
        Some(self.0.contains(folder) || above.is_some_and(|(above, _)| self.0.contains(above)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_belongs_where_most_of_its_paths_have_a_place() {
        let project = ["Makefile", "src/light/lens.c", "test/lens.c"].map(String::from);
        let project = ProjectPaths::new(project.into());
        for (paths, want) in [
            ("src/light/lens.c", true),
            ("src/light/gone.c", true),
            ("+src/horn/horn.c", true),
            ("src/horn/horn.c", false),
            ("Makefile", true),
            ("+NEWS", true),
            ("Kconfig", false),
            ("Makefile fs/lamp.c", false),
            ("test/lens.c fs/lamp.c fs/horn.c", false),
        ] {
            let mut patch = Record::default();
            for path in paths.split(' ') {
                let mut file = File::default();
                file.path = path.trim_start_matches('+').into();
                if path.starts_with('+') {
                    file.status = Status::Added;
                }
                patch.files.push(file);
            }
            assert_eq!(project.may_take(&[patch]), want, "{paths}");
        }
    }
}
