//! Names for branches and tags that git accepts, and that do not get in each other's way.

use std::collections::HashSet;

/// Each part of a name becomes a file's name.
const LONGEST_NAME: usize = 200;

#[derive(Default)]
pub struct References {
    taken: HashSet<String>,
    /// The folders that the taken names lie in.
    folders: HashSet<String>,
}

impl References {
    /// A new reference under `refs/KIND/`, as close to the name as git-check-ref-format(1) allows.
    pub fn claim(&mut self, kind: &str, name: &str) -> String {
        let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
        let parts: Vec<String> = name.split('/').map(plain_part).collect();
        let mut reference = format!("refs/{kind}/{}", parts.join("/"));
        let flat = format!("refs/{kind}/{}", parts.join("-"));
        let mut count = self.taken.len();
        while !self.is_free(&reference) {
            count += 1;
            reference = format!("{flat}-{count}");
        }
        let folders = reference
            .match_indices('/')
            .map(|(at, _)| reference[..at].to_string());
        self.folders.extend(folders);
        self.taken.insert(reference.clone());
        reference
    }

    fn is_free(&self, reference: &str) -> bool {
        let mut folders = reference.match_indices('/').map(|(at, _)| &reference[..at]);
        !self.taken.contains(reference)
            && !self.folders.contains(reference)
            && !folders.any(|folder| self.taken.contains(folder))
    }
}

fn plain_part(part: &str) -> String {
    let is_odd = |c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.' | '+');
    let plain = part.replace(is_odd, "_").replace("..", "__");
    let plain = plain.trim_matches('.').replace(".lock", "_lock");
    if plain.is_empty() || plain.starts_with('-') {
        return format!("_{plain}");
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gets_a_reference_of_its_own() {
        let mut references = References::default();
        for (name, want) in [
            ("main", "main"),
            ("main", "main-2"),
            ("main/fog", "main-fog-3"),
            ("light/lens", "light/lens"),
            ("light", "light-5"),
            ("../a b\nreset.lock", "__/a_b_reset_lock"),
            (".v1.0.", "v1.0"),
            ("", "_"),
        ] {
            assert_eq!(
                references.claim("heads", name),
                format!("refs/heads/{want}")
            );
        }
    }
}
