//! Terms on people, lists, projects, branches and paths.
//!
//! Many records share each such name. An engine that keeps the distinct ones can test each once,
//! and then knows the hits without loading a record.

use hunkmail_parse::Person;

use crate::node::{Query, Term};
use crate::terms::text::{TextField, any_name_of};

/// Which of a record's names a term looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the field of the same name")]
pub enum NameKind {
    Author,
    Reviewer,
    Committer,
    Sender,
    List,
    Project,
    Branch,
    Path,
}

/// A term that one name decides. It tests as the matcher does.
#[derive(Clone, Copy, Debug)]
pub struct NameTest<'q> {
    kind: NameKind,
    term: &'q Term,
}

impl<'q> NameTest<'q> {
    pub(super) fn of(term: &'q Term) -> Option<NameTest<'q>> {
        let kind = match term {
            Term::Author(_) => NameKind::Author,
            Term::Reviewer(_) => NameKind::Reviewer,
            Term::Text(TextField::Committer, _) => NameKind::Committer,
            Term::Text(TextField::From, _) => NameKind::Sender,
            Term::Text(TextField::List, _) => NameKind::List,
            Term::Text(TextField::Project, _) => NameKind::Project,
            Term::Text(TextField::Branch, _) => NameKind::Branch,
            Term::Text(TextField::Path, _) | Term::Glob(..) => NameKind::Path,
            _ => return None,
        };
        Some(NameTest { kind, term })
    }

    /// The tests by which [`Query::picked_files`] picks, for a query without line terms.
    pub fn picking_files(query: &'q Query) -> Vec<NameTest<'q>> {
        let wanted = query.root.wanted_terms().into_iter();
        let mut tests: Vec<_> = wanted.filter_map(NameTest::of).collect();
        tests.retain(|test| test.kind == NameKind::Path);
        tests
    }

    /// The names to try it on.
    pub fn kind(&self) -> NameKind {
        self.kind
    }

    /// For a list, a project, a branch or a path.
    pub fn passes(&self, name: &str) -> bool {
        match self.term {
            Term::Text(_, pattern) => pattern.is_match(name),
            Term::Glob(glob, _) => glob.is_match(name),
            _ => false,
        }
    }

    /// For an author, a reviewer, a committer or a sender.
    pub fn passes_person(&self, person: &Person) -> bool {
        match self.term {
            Term::Author(test) | Term::Reviewer(test) => test.passes(person),
            _ => any_name_of(person, &mut |name| self.passes(name)),
        }
    }
}
