//! A path's history and content, in the repository that the address means.

use hunkmail_commits::{Error as HistoryError, resolve};
use hunkmail_engine::Detail;
use hunkmail_parse::Kind;
use hunkmail_recover::{
    Choice, FileLog, FileRequest, LogRequest, RecoveredFile, Standard, file_log, recover_file,
    repository_of, target_of,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::failure::{Failure, RepositoryChoice};
use crate::links::site_url::SiteUrl;
use crate::request::SiteRequest;

/// Those that say which file is meant, and how sure it must be.
pub const PARAMETERS: [&str; 5] = ["path", "at", "of", "repository", "guess"];
const FOLDER_MARK: &str = "folder-";

/// With `of` a patch, the commits are those of the repository that takes the patches of its list.
/// Any other repository's file of that name is another file.
pub fn log(request: &SiteRequest) -> Result<FileLog, Failure> {
    let records = request.records;
    let path = request.parameters.required("path")?;
    let log_of = |choice: Choice, only_proposals| {
        let wanted = LogRequest {
            path,
            follow: true,
            filter: &[],
            detail: Detail::Head,
            choice,
            only_proposals,
        };
        file_log(records, &wanted)
    };
    if let Some(of) = request.parameters.get("of") {
        let record = resolve(records, of)?;
        if record.kind != Kind::Commit {
            let any = Choice {
                repository: None,
                deadline: Some(request.archive.deadline),
            };
            if let Some(target) = target_of(records, &record)? {
                let repository = Some(target.as_str());
                let log = log_of(Choice { repository, ..any }, false)?;
                if !log.is_proposals {
                    return Ok(log);
                }
            }
            return Ok(log_of(any, true)?);
        }
    }
    in_repository(request, |choice| log_of(choice, false))
}

fn standard(request: &SiteRequest) -> Result<Standard, Failure> {
    match request.parameters.flag("guess")? {
        true => Ok(Standard::Guess),
        false => Ok(Standard::Strict),
    }
}

pub fn content(request: &SiteRequest) -> Result<RecoveredFile, Failure> {
    let path = request.parameters.required("path")?;
    let at = request.parameters.get("at");
    let standard = standard(request)?;
    in_repository(request, |choice| {
        let wanted = FileRequest {
            path,
            at,
            choice,
            standard,
            memory: &request.cached.timeline,
        };
        recover_file(request.records, &wanted)
    })
}

/// A program sees no warning beside a file, so it gets one that is not known only on request.
pub fn content_for_program(request: &SiteRequest) -> Result<RecoveredFile, Failure> {
    let file = content(request)?;
    match file.certainty.shortfall(standard(request)?) {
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
    work: impl Fn(Choice) -> Result<T, HistoryError>,
) -> Result<T, Failure> {
    let (records, deadline) = (request.records, Some(request.archive.deadline));
    let within = |repository: Option<&str>| {
        work(Choice {
            repository,
            deadline,
        })
    };
    if let Some(commit) = request.parameters.get("of") {
        let repository = repository_of(records, &resolve(records, commit)?)?;
        return Ok(within(Some(&repository))?);
    }
    let asked = request.parameters.get("repository");
    let repositories = match within(asked.filter(|name| !name.starts_with(FOLDER_MARK))) {
        Err(HistoryError::SeveralRepositories(repositories)) => repositories,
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
