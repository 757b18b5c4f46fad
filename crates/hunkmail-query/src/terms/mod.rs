//! What each kind of term means: which strings, keys, words or people of a record it looks at, and
//! how its value is compared with them. The engines index by these same definitions, so that an
//! index cannot disagree with the matcher.

pub(crate) mod bad_value;
pub mod keys;
pub(crate) mod masked;
pub(crate) mod pattern;
pub(crate) mod person;
pub(crate) mod pickaxe;
pub(crate) mod standing;
pub(crate) mod text;
pub mod words;
