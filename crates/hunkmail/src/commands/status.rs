use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_index::{Detail, Index, Search};
use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_view::json;
use hunkmail_view::label::count;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::terminal::{Look, Output, Theme};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail status
  hunkmail status --format json | jq .dialects")]
pub struct Arguments {
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Default, Serialize)]
struct Report {
    archive: String,
    records: u64,
    index_bytes: u64,
    unfinished: bool,
    sources: Vec<Source>,
    kinds: BTreeMap<&'static str, u64>,
    dialects: BTreeMap<String, u64>,
    warnings: BTreeMap<String, u64>,
    /// By path, why a file gave no records, or not all.
    problems: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Source {
    path: String,
    files: usize,
    missing: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let report = Report::of(&context.index()?)?;
        let mut out = if matches!(self.format, Format::Text) {
            context.pages()
        } else {
            Output::direct()
        };
        match self.format {
            Format::Text => out.write(report.render(&out.theme))?,
            Format::Json => out.write(json::line(&report))?,
        }
        out.finish()?;
        Ok(Outcome::Success)
    }
}

impl Report {
    fn of(index: &Index) -> Result<Report> {
        let archive = index.archive();
        let files = index.source_files()?;
        let source = |path: std::path::PathBuf| Source {
            files: files
                .iter()
                .filter(|file| archive.root().join(&file.path).starts_with(&path))
                .count(),
            missing: !path.exists(),
            path: path.display().to_string(),
        };
        let mut report = Report {
            archive: archive.root().display().to_string(),
            records: index.record_count(),
            index_bytes: index.bytes_on_disk(),
            unfinished: index.is_unfinished(),
            sources: [archive.data()]
                .into_iter()
                .chain(archive.sources()?)
                .map(source)
                .collect(),
            problems: files
                .iter()
                .filter_map(|file| Some((file.path.display().to_string(), file.problem.clone()?)))
                .collect(),
            ..Report::default()
        };
        let counted = |record: Record| (record.kind, record.dialect, record.warnings);
        index.search(
            &Search {
                detail: Detail::Head,
                ..Search::all(&Query::parse("")?)
            },
            counted,
            |(kind, dialect, warnings)| {
                *report.kinds.entry(kind.name()).or_default() += 1;
                *report.dialects.entry(dialect).or_default() += 1;
                warnings.iter().for_each(|warning| {
                    *report.warnings.entry(warning.to_string()).or_default() += 1
                });
                ControlFlow::Continue(())
            },
        )?;
        Ok(report)
    }

    fn render(&self, theme: &Theme) -> String {
        fn by_size<K: ToString>(counts: &BTreeMap<K, u64>) -> Vec<String> {
            let mut counts: Vec<_> = counts.iter().collect();
            counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
            counts
                .iter()
                .map(|(name, count)| format!("{count:>8}  {}", name.to_string()))
                .collect()
        }
        let source = |source: &Source| {
            format!(
                "{} ({}{})",
                source.path,
                count(source.files, "file"),
                if source.missing { ", missing" } else { "" }
            )
        };
        let sections = [
            ("Sources", self.sources.iter().map(source).collect()),
            ("Kinds", by_size(&self.kinds)),
            ("Dialects", by_size(&self.dialects)),
            ("Warnings", by_size(&self.warnings)),
            (
                "Not read",
                self.problems
                    .iter()
                    .map(|(path, problem)| format!("{path}: {problem}"))
                    .collect(),
            ),
        ];
        let mut out = String::new();
        theme.push_line(
            &mut out,
            Look::Plain,
            format!(
                "{}: {}, an index of {}",
                self.archive,
                count(self.records, "record"),
                indicatif::HumanBytes(self.index_bytes)
            ),
        );
        for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            out.push('\n');
            theme.push_line(&mut out, Look::Title, heading);
            lines
                .iter()
                .for_each(|line| theme.push_line(&mut out, Look::Plain, format!("  {line}")));
        }
        out
    }
}
