//! The orders of hits that a user can ask for, under the names that `--sort` and `sort=` take.

use hunkmail_engine::Sort;

/// The engine has further orders, for feeds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum HitOrder {
    #[default]
    Newest,
    Oldest,
    Relevance,
}

impl HitOrder {
    /// As they are offered.
    pub const ALL: [HitOrder; 3] = [HitOrder::Newest, HitOrder::Oldest, HitOrder::Relevance];

    /// `None` for any other name.
    pub fn named(name: &str) -> Option<HitOrder> {
        HitOrder::ALL.into_iter().find(|order| order.name() == name)
    }

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            HitOrder::Newest => "newest",
            HitOrder::Oldest => "oldest",
            HitOrder::Relevance => "relevance",
        }
    }

    /// What the engine calls it.
    pub fn sort(self) -> Sort {
        match self {
            HitOrder::Newest => Sort::Newest,
            HitOrder::Oldest => Sort::Oldest,
            HitOrder::Relevance => Sort::Relevance,
        }
    }
}
