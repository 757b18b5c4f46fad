//! A path's history and content, in the repository that the address means.

use hunkmail_commits::{repository, resolve};
use hunkmail_engine::{Detail, Records, Search};
use hunkmail_parse::{Kind, Record};
use hunkmail_query::{Query, quote};
use hunkmail_recover::{
    Error as RecoveryError, FileLog, FileRequest, LogRequest, RecoveredFile, Strictness, file_log,
    recover_file, repository_of,
};
use hunkmail_review::{Relationship, Surroundings};
use xxhash_rust::xxh3::xxh3_64;

use crate::failure::{Failure, RepositoryChoice};
use crate::links::site_url::SiteUrl;
use crate::request::SiteRequest;

/// Those that say which file is meant, and how sure it must be.
const PARAMETERS: [&str; 5] = ["path", "at", "of", "repository", "guess"];
const FOLDER_MARK: &str = "folder-";
/// So many of a list's latest applied patches are asked where they went.
const APPLIED_SAMPLE: usize = 5;

/// With `of` a patch, the commits are those of the repository that takes the patches of its list.
/// Any other repository's file of that name is another file.
pub fn log(request: &SiteRequest) -> Result<FileLog, Failure> {
    let records = request.records;
    let path = request.parameters.required("path")?;
    let log_of = |repository: Option<&str>, only_proposals| {
        let wanted = LogRequest {
            path,
            follow: true,
            filter: &[],
            detail: Detail::Head,
            repository,
            only_proposals,
        };
        file_log(records, &wanted)
    };
    if let Some(of) = request.parameters.get("of") {
        let record = resolve(records, of)?;
        if record.kind != Kind::Commit {
            if let Some(target) = target_of(records, &record)? {
                let log = log_of(Some(&target), false)?;
                if !log.is_proposals {
                    return Ok(log);
                }
            }
            return Ok(log_of(None, true)?);
        }
    }
    in_repository(request, |repository| log_of(repository, false))
}

/// The name of the repository that a patch is meant for, if the archive tells: the one that took
/// it or other patches of its list, or else the one that goes by the name of that list.
fn target_of(records: &Records, patch: &Record) -> Result<Option<String>, Failure> {
    let mut applied = Vec::new();
    if let Some(list) = &patch.list {
        applied = records.collect(&Search {
            limit: Some(APPLIED_SAMPLE),
            ..Search::all(&Query::parse(&format!("is:applied list:{}", quote(list)))?)
        })?;
        applied.retain(|other| other.lists().contains(&list.as_str()));
    }
    for patch in [patch].into_iter().chain(&applied) {
        for link in Surroundings::of(records, patch, None).links()? {
            if link.relationship == Relationship::SameChange && link.record.kind == Kind::Commit {
                return Ok(Some(repository_of(records, &link.record)?));
            }
        }
    }
    let is_named = patch.project.is_some() || patch.list.is_some();
    Ok(is_named.then(|| repository(patch)))
}

fn strictness(request: &SiteRequest) -> Result<Strictness, Failure> {
    match request.parameters.flag("guess")? {
        true => Ok(Strictness::Guess),
        false => Ok(Strictness::Strict),
    }
}

pub fn content(request: &SiteRequest, blames: bool) -> Result<RecoveredFile, Failure> {
    let path = request.parameters.required("path")?;
    let at = request.parameters.get("at");
    let strictness = strictness(request)?;
    let git = request.archive.folder.repositories()?;
    in_repository(request, |repository| {
        let wanted = FileRequest {
            path,
            at,
            repository,
            strictness,
            blames,
            git: &git,
            cache: &request.cached.timeline,
        };
        let file = recover_file(request.records, &wanted);
        // git was killed if it ran late, which is no fault of the repository.
        request.records.check_deadline()?;
        file
    })
}

/// A program sees no warning beside a file, so it gets one that is not known only on request.
pub fn content_for_program(request: &SiteRequest, blames: bool) -> Result<RecoveredFile, Failure> {
    let file = content(request, blames)?;
    match file.certainty.shortfall(strictness(request)?) {
        Some(cause) if !request.parameters.flag("partial")? => Err(Failure::Refused(format!(
            "{} is not known at {}: {cause}; partial=1 gives the lines that are, and guess=1 adds unproven ones",
            file.path, file.commit
        ))),
        _ => Ok(file),
    }
}

/// Another page about the same path, commit and repository.
pub fn address(request: &SiteRequest, route: &str) -> SiteUrl {
    let mut address = request.frame.address(route);
    for name in PARAMETERS {
        address = address.with(name, request.parameters.text(name));
    }
    address
}

/// A repository without a project or list goes by a folder of the server, which is not shown.
pub fn public_name(repository: &str) -> String {
    if !repository.starts_with('/') && !repository.is_empty() {
        return repository.into();
    }
    format!("{FOLDER_MARK}{:08x}", xxh3_64(repository.as_bytes()) as u32)
}

/// `of` names one of the repository's commits, and `repository` its public name.
fn in_repository<T>(
    request: &SiteRequest,
    within: impl Fn(Option<&str>) -> Result<T, RecoveryError>,
) -> Result<T, Failure> {
    let records = request.records;
    if let Some(commit) = request.parameters.get("of") {
        let repository = repository_of(records, &resolve(records, commit)?)?;
        return Ok(within(Some(&repository))?);
    }
    let asked = request.parameters.get("repository");
    let repositories = match within(asked.filter(|name| !name.starts_with(FOLDER_MARK))) {
        Err(RecoveryError::SeveralRepositories(repositories)) => repositories,
        answer => return Ok(answer?),
    };
    let mut choices = Vec::new();
    for (own_name, commits) in repositories {
        let name = public_name(&own_name);
        if asked == Some(&name) {
            return Ok(within(Some(&own_name))?);
        }
        choices.push(RepositoryChoice { name, commits });
    }
    Err(Failure::SeveralRepositories(choices))
}
