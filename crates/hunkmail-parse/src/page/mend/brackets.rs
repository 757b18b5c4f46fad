//! Puts back the brackets around an address, which HyperKitty drops when it makes it a link:
//!
//! ```text
//! Signed-off-by: Ada Lind ada@example.org
//! ```

use std::sync::LazyLock;

use regex::Regex;

use crate::page::pattern;

static BARE_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"(?:From|Author|Commit|Committer|C[Cc]|[A-Z][A-Za-z-]*-[Bb]y):";
    pattern::compile(&format!(
        r"(?<who>(?:^|\s){label}(?: [^\s:<>@]+){{1,6}} )(?<address>[^\s<>@(]+@[A-Za-z0-9_.-]+)"
    ))
});

/// `None` if nothing changes. An address that has its brackets shows that the others never had any.
pub fn restore(text: &str) -> Option<String> {
    let mut words = text.split_whitespace();
    if !text.contains('@') || words.any(|word| word.starts_with('<') && word.contains('@')) {
        return None;
    }
    let mut restored = String::with_capacity(text.len());
    let mut is_in_hunk = false;
    for line in text.split_inclusive('\n') {
        is_in_hunk = line.starts_with("@@ -") || is_in_hunk && !line.starts_with("commit ");
        let end = match line.find(" @@ -") {
            _ if is_in_hunk || !line.contains('@') => 0,
            Some(flat_hunk) => flat_hunk,
            None => line.len(),
        };
        if end > 0 {
            restored += &BARE_ADDRESS.replace_all(&line[..end], "${who}<${address}>");
        }
        restored += &line[end..];
    }
    (restored != text).then_some(restored)
}
