//! The searches, each in the nearest form that every tool has.

use crate::bench::tools::Peer;

/// What to search for. The defaults suit the linux-tip-commits list.
#[derive(clap::Args)]
pub struct Subjects {
    /// A word
    #[arg(long, default_value = "deadlock")]
    pub word: String,
    /// Text in added lines
    #[arg(long, default_value = "rcu_read_lock")]
    pub literal: String,
    /// Text in added lines, with punctuation
    #[arg(long, default_value = "->flags &", allow_hyphen_values = true)]
    pub punctuated: String,
    /// A regex for added lines
    #[arg(long, default_value = r"kfree_rcu\(\w+, rcu")]
    pub regex: String,
    /// A word that every match of the regex has, for the tools without regexes
    #[arg(long, default_value = "kfree_rcu")]
    pub regex_word: String,
    /// A file
    #[arg(long, default_value = "kernel/sched/core.c")]
    pub path: String,
    /// An author's last name
    #[arg(long, default_value = "Zijlstra")]
    pub author: String,
    /// A year in which the author wrote
    #[arg(long, default_value_t = 2021)]
    pub year: u32,
    /// A commit that others fix
    #[arg(long, default_value = "6d337eab041d")]
    pub fixed: String,
    /// A commit that another reverts
    #[arg(long, default_value = "4f41fe386a94")]
    pub reverted: String,
}

pub struct Question {
    pub name: &'static str,
    /// All hits, not only the newest 20.
    pub is_exhaustive: bool,
    pub hunkmail: String,
    lei: String,
    notmuch: String,
    mu: String,
    mairix: String,
    ripgrep: String,
}

impl Question {
    pub fn for_peer(&self, peer: Peer) -> &str {
        match peer {
            Peer::PublicInbox => &self.lei,
            Peer::Notmuch => &self.notmuch,
            Peer::Mu => &self.mu,
            Peer::Mairix => &self.mairix,
            Peer::Ripgrep => &self.ripgrep,
        }
    }

    /// The tools that know no diffs look for the words of `text` anywhere.
    fn new(
        name: &'static str,
        hunkmail: String,
        lei: String,
        text: &str,
        ripgrep: String,
    ) -> Question {
        let words: Vec<_> = text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect();
        let (notmuch, mu, mairix) = (format!("\"{text}\""), words.join(" "), words.join(" "));
        Question {
            name,
            is_exhaustive: name.starts_with("All"),
            hunkmail,
            lei,
            notmuch,
            mu,
            mairix,
            ripgrep,
        }
    }
}

impl Subjects {
    pub fn questions(&self) -> Vec<Question> {
        let Subjects {
            word,
            literal,
            punctuated,
            regex,
            regex_word,
            path,
            author,
            year,
            ..
        } = self;
        let added = |name, text: &str| {
            Question::new(
                name,
                format!("added:\"{text}\""),
                format!("dfb:\"{text}\""),
                text,
                format!(r"^\+.*{}", regex::escape(text)),
            )
        };
        let lei_author = format!("f:{author} d:{year}0101..{year}1231");
        vec![
            Question::new(
                "Newest 20: word",
                word.clone(),
                word.clone(),
                word,
                format!(r"(?i)\b{word}\b"),
            ),
            added("Newest 20: literal", literal),
            Question::new(
                "Newest 20: path",
                format!("path:{path}"),
                format!("dfn:{path}"),
                path,
                format!(r"^\+\+\+ b/{path}"),
            ),
            Question {
                notmuch: format!("from:{author} date:{year}-01-01..{year}-12-31"),
                mu: format!("from:{author} date:{year}0101..{year}1231"),
                mairix: format!("f:{author} d:{year}0101-{year}1231"),
                ..Question::new(
                    "Newest 20: author, year",
                    format!("author:{author} date:{year}"),
                    lei_author,
                    "",
                    format!("^From:.*{author}"),
                )
            },
            added("All: literal", literal),
            added("All: with punctuation", punctuated),
            Question {
                hunkmail: format!("added:/{regex}/"),
                ripgrep: format!(r"^\+.*{regex}"),
                ..added("All: regex", regex_word)
            },
        ]
    }
}
