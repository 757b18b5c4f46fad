//! Which of the places where an archive's [mask](crate::field::mask) may stand most likely had an `@`.
//!
//! Nothing proves it, so this serves guesses only. The signs are those of addresses, and of the
//! languages that use `@`: each is rare around the word "at" in prose.

use crate::field::mask::{
    HYPERKITTY, is_in_host, masked_addresses, masked_at_signs, starts_with_domain,
};

/// Prose has these before "at" and a site or a file, and nobody has them as an address.
const WORDS_BEFORE_A_PLACE: &str = "accessible also and are archive archived archives available be \
    described details directly documentation documented download downloaded file files found here \
    hosted information is it kept lives located look looked looking looks maintained me more online \
    or page peek point pointed pointing points project published see server site start starting \
    starts stored them us version website";

/// No address ends in one of these, though many names of files and members do.
const FILE_ENDINGS: &str = "asm bat bin cfg cgi class cmake conf cpp cs css csv cxx dat diff \
    dll doc dtd el exe gif go gz hh hpp hs htm html img inc ini iso jar java jpeg jpg js json jsp \
    ko length lib log lua out patch pc pdf php png po rb rpm rst size spec sql svg tar tcl tex tgz \
    tmp toml ts txt xml xsl yaml yml zip";

/// These end `configure.ac` and `main.rs`, but also a country's longer names: `lamp.example.ac.in`.
const FILE_OR_COUNTRY_ENDINGS: &str = "ac am cc in md mk ml pm py rs sh so";

/// No sign reaches further from its mask.
const REACH: usize = 256;

/// Those of [`masked_at_signs`] in a hunk's line, with its marker, that most likely were an `@`.
///
/// ```
/// let line = "+look at ada at example.org";
/// assert_eq!(Vec::from_iter(hunkmail_parse::likely_at_signs(line, " at ")), [12]);
/// ```
pub fn likely_at_signs(line: &str, mask: &str) -> impl Iterator<Item = usize> {
    masked_at_signs(line, mask).filter(move |&at| {
        let marker = line.ceil_char_boundary(1);
        let spot = AroundMask::at(&line[marker..], at - marker, mask);
        // `+ at Override` and `+(a)Override`, where the marker was taken for the start of an address.
        let is_behind_marker = at == marker;
        let is_in_code = match mask {
            HYPERKITTY => spot.is_no_call(),
            _ => spot.is_in_code(),
        };
        is_behind_marker || spot.is_in_address(mask) || spot.is_in_variable() || is_in_code
    })
}

/// Those of [`masked_at_signs`] in prose that most likely were the `@` of an address.
pub fn likely_addresses(text: &str, mask: &str) -> impl Iterator<Item = usize> {
    masked_addresses(text, mask)
        .filter(move |&at| AroundMask::at(text, at, mask).is_in_address(mask))
}

/// What stands around a mask: `above user MASK host below`.
struct AroundMask<'a> {
    above: &'a str,
    user: &'a str,
    host: &'a str,
    below: &'a str,
    /// The host and all below it.
    after: &'a str,
}

impl<'a> AroundMask<'a> {
    fn at(text: &'a str, at: usize, mask: &str) -> AroundMask<'a> {
        let end = at + mask.len();
        let before = &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
        let after = &text[end..text.floor_char_boundary(end + REACH)];
        let above = before.trim_end_matches(is_in_host);
        let below = after.trim_start_matches(is_in_host);
        AroundMask {
            above,
            user: &before[above.len()..],
            host: after[..after.len() - below.len()].trim_end_matches('.'),
            below,
            after,
        }
    }

    fn is_in_address(&self, mask: &str) -> bool {
        if self.user.is_empty() {
            return false;
        }
        // `<ada at lamp>`, `mailto:ada at lamp` and `ssh://ada at lamp`.
        let is_enclosed = self.above.ends_with('<') && self.below.starts_with('>');
        if is_enclosed || self.above.ends_with("mailto:") || self.above.ends_with("://") {
            return true;
        }
        // `ada at lamp:~$` and `ada at lamp:/srv`.
        if self.below.starts_with(":~")
            || (self.below.starts_with(":/") && !self.below.starts_with("://"))
        {
            return true;
        }
        let is_host = starts_with_domain(self.after) || self.host == "localhost";
        let is_place = is_among(self.user, WORDS_BEFORE_A_PLACE) || self.host.starts_with("www.");
        is_host && !is_file_name(self.host) && (!is_place || mask == HYPERKITTY)
    }

    /// autoconf's `-L at libdir@` and `@PACKAGE at .pc`.
    fn is_in_variable(&self) -> bool {
        if let Some(rest) = self.below.strip_prefix('@') {
            return !rest.starts_with(char::is_alphanumeric);
        }
        let Some(rest) = self.above.strip_suffix('@') else {
            return false;
        };
        // Not `@return at most`, nor `ada@example.org at once`.
        let is_constant = self.user.len() > 1 && !self.user.contains(char::is_lowercase);
        !rest.ends_with(char::is_alphanumeric)
            && (is_constant || self.after.starts_with(['.', '-', '_']))
    }

    /// `len(a)-1` and `if(a)return` are code as they stand, while `uart(a)1000` is not.
    fn is_no_call(&self) -> bool {
        self.host.starts_with(char::is_alphanumeric) && !is_among(self.user, "if while")
    }

    fn is_in_code(&self) -> bool {
        let AroundMask {
            above,
            user,
            host,
            below,
            ..
        } = *self;
        // Prose has a word after "at", and `[a-z at _]` has none.
        let lacks_word = !host.contains(char::is_alphanumeric) && !below.starts_with(['/', '$']);
        // Texinfo: `wait at dots{}`.
        let is_command = below.starts_with('{');
        // A string's next line: `"\n at name"`.
        let follows_escape = above.ends_with('\\') && matches!(user, "n" | "t");
        // An argument in Perl or Ruby: `turn(a, at rest)`. But prose has `(or, at least)`.
        let is_argument = user.is_empty()
            && below.starts_with([',', ')', ']', '[', '*', ';'])
            && !is_among(host, "all best first last least most once present worst");
        // An operand in Ruby: `1.. at width`, `x+ at width`. But prose has `C++ at` and `... at`.
        let is_operand = (user.ends_with("..") && !user.ends_with("..."))
            || (user.ends_with('+') && !user.ends_with("++"))
            || (user.ends_with('-')
                && !user.ends_with("--")
                && !(user == "-" && above.ends_with(' ')));
        // Haskell: `(p at Push a)`.
        let is_letter = matches!(user.as_bytes(), [b'a'..=b'z'] | [b'a'..=b'z', b'0'..=b'9']);
        let is_pattern =
            is_letter && above.ends_with([' ', '(', '[']) && host.starts_with(char::is_uppercase);
        // A device tree: `uart at 1000 {`.
        let is_node = host.bytes().all(|byte| byte.is_ascii_hexdigit()) && below.trim_end() == " {";
        // An assembler's type: `.type turn, at function`. But prose has `or, at function entry`.
        let is_type = user.is_empty()
            && is_among(host, "function nobits note object progbits")
            && !below.trim_start().starts_with(char::is_alphabetic);
        lacks_word
            || is_type
            || is_command
            || follows_escape
            || is_argument
            || is_operand
            || is_pattern
            || is_node
    }
}

fn is_file_name(name: &str) -> bool {
    let Some((stem, ending)) = name.rsplit_once('.') else {
        return false;
    };
    is_among(ending, FILE_ENDINGS)
        || (!stem.contains('.') && is_among(ending, FILE_OR_COUNTRY_ENDINGS))
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|own| own.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::likely_at_signs;
    use crate::field::mask::restore_at_signs;

    #[test]
    fn addresses_and_code_get_their_sign_and_prose_keeps_its_word() {
        for want in [
            "+@Override",
            "+ * Ada Lind <ada@lamp>, bo@example.org.",
            "+mail root@localhost",
            "+svn co svn+ssh://ada@example.org/lamp",
            "+LIBS = -L@libdir@ @PACKAGE@.la",
            "+wait@dots{}",
            r#"+"a\n@name""#,
            "+turn($self,@rest) if /[a-t@_]/;",
            "+row[x+@width]",
            "+turn (n@Push a) = a",
            "+ada@lamp:~$ ls",
            "+\tuart@10f0 {",
            "+It is available at example.org, or at www.example.org.",
            "+Stop at lamp.cpp, at 1.5 or at example.org/lamp",
            "+invoked at lamp.ko start, set at configure.ac or loaded at liblamp.so",
            "+bo@example.ac.in",
            r#"+.section .lamp,"a",@progbits"#,
            r#"+asm(".section .lamp,\"aMS\",@progbits,1");"#,
            "+.type turn,@function",
            "+or, at function entry",
            "+ * @return at most one (or, at least)",
            "+Write to ada@example.org at once",
        ] {
            let masked = want
                .replace("PACKAGE@", "PACKAGE at ")
                .replace("L@", "L at ");
            let masked = ["+", "a", "o", "t", "n", ","]
                .iter()
                .fold(masked, |line, user| {
                    line.replace(&format!("{user}@"), &format!("{user} at "))
                });
            let likely = likely_at_signs(&masked, " at ");
            assert_eq!(restore_at_signs(&masked, " at ", likely), want);
        }
    }

    #[test]
    fn hyperkittys_mask_is_likely_where_no_call_can_stand() {
        for (line, want) in [
            ("+uart(a)1000 {", 1),
            ("+len(a)-1", 0),
            ("+if(a)return;", 0),
        ] {
            assert_eq!(likely_at_signs(line, "(a)").count(), want, "{line}");
        }
    }
}
