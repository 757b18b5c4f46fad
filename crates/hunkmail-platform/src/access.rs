//! Who may read a file or folder.

/// Who has access to something, beside its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The members of its group.
    pub group: bool,
    /// All other users.
    pub others: bool,
}

impl Access {
    /// It is its owner's alone.
    pub const NOBODY: Access = Access {
        group: false,
        others: false,
    };
    /// It is public.
    pub const EVERYONE: Access = Access {
        group: true,
        others: true,
    };

    /// Those who have both.
    pub fn and(self, other: Access) -> Access {
        Access {
            group: self.group && other.group,
            others: self.others && other.others,
        }
    }
}
