//! What must hold of an archive whatever mail it has, and however that mail got there.

mod any_order;
mod equals_fresh_index;
mod equals_parser;
mod equals_scan;
mod in_cluster;
mod parser_fixes;
mod random_mail;
mod random_query;
mod random_review;
mod same_person;
mod scratch;
mod series_rules;
mod test_cluster;
