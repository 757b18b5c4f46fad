//! The values of `--format`. Every command prints JSON as one object on each line, so `json` and
//! `jsonl` are two names of one format, and a command's own list has only the first.

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

pub fn parser<F: ValueEnum + Send + Sync + 'static>() -> impl TypedValueParser<Value = F> {
    let mut names = Vec::new();
    for name in F::value_variants().iter().filter_map(F::to_possible_value) {
        let is_json = name.get_name() == "json";
        names.push(name);
        if is_json {
            names.push(PossibleValue::new("jsonl"));
        }
    }
    PossibleValuesParser::new(names).try_map(|name| match name.as_str() {
        "jsonl" => F::from_str("json", false),
        name => F::from_str(name, false),
    })
}
