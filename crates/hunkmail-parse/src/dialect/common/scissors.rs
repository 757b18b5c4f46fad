//! The line that parts a mail's own words from the patch below them, as git-mailinfo(1) describes.
//!
//! ```text
//! -- >8 --
//! ```

const BLADES: [&str; 4] = ["8<", ">8", "%<", ">%"];
/// git wants eight, but people also write `--8<--`.
const SHORTEST: usize = 5;
/// Code such as `x>>8 - 1` has fewer.
const FEWEST_MARKS: usize = 4;
/// Linux prints this above an oops on ARM, and people paste it into their messages.
const KERNEL_MARK: &str = "8<--- cut here ---";

/// A perforation with `>8` or `8<` in it. Words such as "cut here" may take up to two thirds of it.
pub fn is_scissors(line: &str) -> bool {
    let line = line.trim();
    let is_quoted = line.starts_with("> ") || line.starts_with(">>");
    if line.len() < SHORTEST || is_quoted || line == KERNEL_MARK {
        return false;
    }
    let has_blades = line.contains(['8', '%']) && BLADES.iter().any(|blades| line.contains(blades));
    if !has_blades {
        return false;
    }
    let perforation = Perforation::of(line);
    let length = perforation.marks + perforation.gaps;
    perforation.marks >= FEWEST_MARKS
        && length * 3 > line.len()
        && perforation.gaps < perforation.marks
}

#[derive(Default)]
struct Perforation {
    /// The bytes of its dashes and blades.
    marks: usize,
    /// The spaces that follow them.
    gaps: usize,
}

impl Perforation {
    fn of(line: &str) -> Perforation {
        let mut perforation = Perforation::default();
        let mut follows_mark = false;
        let mut rest = line.as_bytes();
        while let Some(byte) = rest.first() {
            let is_blades = BLADES
                .iter()
                .any(|blades| rest.starts_with(blades.as_bytes()));
            let length = if is_blades { 2 } else { 1 };
            if is_blades || *byte == b'-' {
                perforation.marks += length;
                follows_mark = true;
            } else if follows_mark && byte.is_ascii_whitespace() {
                perforation.gaps += 1;
            } else {
                follows_mark = false;
            }
            rest = &rest[length..];
        }
        perforation
    }
}

#[cfg(test)]
mod tests {
    use super::is_scissors;

    #[test]
    fn scissors_are_mostly_perforation() {
        for (line, expected) in [
            ("-- >8 --", true),
            ("--8<--", true),
            ("8< 8< 8< 8<", true),
            ("-----%<----- snip", true),
            (
                " - - >8 - - leave out whatever is above this mark - - >8 - -",
                true,
            ),
            ("The mark -- >8 -- is only mentioned here.", false),
            ("> -- >8 --", false),
            ("-     >8     -", false),
            ("----------", false),
            ("8<--- cut here ---", false),
            ("x = y>>8 - 88;", false),
        ] {
            assert_eq!(is_scissors(line), expected, "{line}");
        }
    }
}
