//! The searches, each in the nearest form that every tool has.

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
    /// Text that some commits of --repository add
    #[arg(long, default_value = "SAFE_SETSOCKOPT_INT")]
    pub repository_text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Newest20,
    All,
}

/// One search, as each tool's query.
pub struct Question {
    pub name: &'static str,
    pub extent: Extent,
    pub hunkmail: String,
    /// One term in each argument, since lei takes an argument with a space in it for a phrase.
    pub lei: Vec<String>,
    pub notmuch: String,
    pub mu: String,
    pub mairix: String,
    pub ripgrep: String,
    pub kernel_lore: String,
}

impl Subjects {
    pub fn questions(&self) -> Vec<Question> {
        vec![
            self.word_question(),
            added_text("Newest 20: literal", Extent::Newest20, &self.literal),
            self.path_question(),
            self.author_question(),
            added_text("All: literal", Extent::All, &self.literal),
            added_text("All: with punctuation", Extent::All, &self.punctuated),
            self.regex_question(),
        ]
    }

    fn word_question(&self) -> Question {
        let word = &self.word;
        Question {
            name: "Newest 20: word",
            extent: Extent::Newest20,
            hunkmail: word.clone(),
            lei: vec![word.clone()],
            notmuch: format!("\"{word}\""),
            mu: words_of(word),
            mairix: words_of(word),
            ripgrep: format!(r"(?i)\b{word}\b"),
            kernel_lore: word.clone(),
        }
    }

    fn path_question(&self) -> Question {
        let path = &self.path;
        Question {
            name: "Newest 20: path",
            extent: Extent::Newest20,
            hunkmail: format!("path:{path}"),
            lei: vec![format!("dfn:{path}")],
            notmuch: format!("\"{path}\""),
            mu: words_of(path),
            mairix: words_of(path),
            ripgrep: format!(r"^\+\+\+ b/{path}"),
            kernel_lore: format!("dfn:{path}"),
        }
    }

    fn author_question(&self) -> Question {
        let Subjects { author, year, .. } = self;
        Question {
            name: "Newest 20: author, year",
            extent: Extent::Newest20,
            hunkmail: format!("author:{author} date:{year}"),
            lei: vec![format!("f:{author}"), format!("d:{year}0101..{year}1231")],
            notmuch: format!("from:{author} date:{year}-01-01..{year}-12-31"),
            mu: format!("from:{author} date:{year}0101..{year}1231"),
            mairix: format!("f:{author} d:{year}0101-{year}1231"),
            ripgrep: format!("^From:.*{author}"),
            // Its `f:` takes only a whole address.
            kernel_lore: format!("b:{author} since:{year}-01-01 until:{year}-12-31"),
        }
    }

    fn regex_question(&self) -> Question {
        let regex = &self.regex;
        Question {
            hunkmail: format!("added:/{regex}/"),
            ripgrep: format!(r"^\+.*{regex}"),
            ..added_text("All: regex", Extent::All, &self.regex_word)
        }
    }
}

/// The tools that know no diffs look for the words of `text` anywhere.
fn added_text(name: &'static str, extent: Extent, text: &str) -> Question {
    Question {
        name,
        extent,
        hunkmail: format!("added:\"{text}\""),
        lei: vec![format!("dfb:{text}")],
        notmuch: format!("\"{text}\""),
        mu: words_of(text),
        mairix: words_of(text),
        ripgrep: format!(r"^\+.*{}", regex::escape(text)),
        kernel_lore: format!("dfb:\"{text}\""),
    }
}

fn words_of(text: &str) -> String {
    let words: Vec<&str> = text
        .split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
        .collect();
    words.join(" ")
}
