//! The values in a mail's fields, each in all the forms that mailers and archives write: dates,
//! people, trailers, and the word that an archive puts for `@`. None of them knows of a record.

pub mod date;
pub mod mask;
pub mod person;
pub mod trailers;
