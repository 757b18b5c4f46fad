//! Why a request has no answer, in words for a visitor.

use std::io::Write;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use hunkmail_answers::Error as AnswerError;
use hunkmail_archive::{Error as ArchiveError, IndexError};
use hunkmail_commits::Error as HistoryError;
use hunkmail_engine::Error as EngineError;
use hunkmail_parse::Record;
use hunkmail_query::QueryError;
use hunkmail_recover::Error as RecoveryError;
use hunkmail_review::ChoiceError;
use hunkmail_view::{escape_controls, json};

pub enum Failure {
    Query(QueryError),
    /// Another part of the address is at fault.
    Parameter(String),
    /// Nothing goes by a record's name.
    NoRecord(String),
    NotFound(String),
    Ambiguous(Vec<Record>),
    AmbiguousPath(Vec<String>),
    SeveralRepositories(Vec<RepositoryChoice>),
    Refused(String),
    TimedOut,
    Busy,
    /// The cause may name the server's files, so only its operator is told.
    Internal,
}

/// One of the repositories that have a path.
pub struct RepositoryChoice {
    /// The value of `repository` that picks it.
    pub name: String,
    pub commits: usize,
}

impl Failure {
    /// Tells the operator the cause, on standard error.
    pub fn internal(cause: impl ToString) -> Failure {
        let _ = writeln!(
            std::io::stderr(),
            "error: {}",
            escape_controls(&cause.to_string())
        );
        Failure::Internal
    }

    pub fn bad_value(name: &str, value: &str, expected: &str) -> Failure {
        Failure::Parameter(format!(
            "the address has {name}={value}, but {name} takes {expected}"
        ))
    }

    pub fn status(&self) -> StatusCode {
        match self {
            Failure::Query(_) | Failure::Parameter(_) => StatusCode::BAD_REQUEST,
            Failure::NoRecord(_) | Failure::NotFound(_) => StatusCode::NOT_FOUND,
            Failure::Ambiguous(_) | Failure::AmbiguousPath(_) | Failure::SeveralRepositories(_) => {
                StatusCode::MULTIPLE_CHOICES
            }
            Failure::Refused(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Failure::TimedOut | Failure::Busy => StatusCode::SERVICE_UNAVAILABLE,
            Failure::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    pub fn message(&self) -> String {
        match self {
            Failure::Query(error) => error.message.clone(),
            Failure::Parameter(message)
            | Failure::NoRecord(message)
            | Failure::NotFound(message)
            | Failure::Refused(message) => message.clone(),
            Failure::Ambiguous(_) => "several records go by this name; choose one".into(),
            Failure::AmbiguousPath(_) => "several paths end like this; choose one".into(),
            Failure::SeveralRepositories(_) => {
                "several repositories have this path; choose one".into()
            }
            Failure::TimedOut => {
                "this took too long; narrow a search with a path, a date or a longer text".into()
            }
            Failure::Busy => "too many searches are running; try again in a moment".into(),
            Failure::Internal => {
                "the archive could not be read; its operator has the details".into()
            }
        }
    }
}

/// The API's form. Pages have their own.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut body = serde_json::json!({ "error": self.message() });
        match &self {
            Failure::Ambiguous(records) => {
                body["candidates"] = records.iter().map(|record| record.id.to_string()).collect();
            }
            Failure::AmbiguousPath(paths) => body["candidates"] = paths.clone().into(),
            Failure::SeveralRepositories(choices) => {
                body["candidates"] = choices.iter().map(|choice| choice.name.clone()).collect();
            }
            _ => {}
        }
        let headers = [(header::CONTENT_TYPE, "application/json")];
        (self.status(), headers, json::line(&body)).into_response()
    }
}

impl From<QueryError> for Failure {
    fn from(error: QueryError) -> Failure {
        Failure::Query(error)
    }
}

impl From<IndexError> for Failure {
    fn from(error: IndexError) -> Failure {
        match error {
            IndexError::TimedOut => Failure::TimedOut,
            IndexError::Elsewhere(_) => Failure::NotFound(error.to_string()),
            _ => Failure::internal(error),
        }
    }
}

impl From<ArchiveError> for Failure {
    fn from(error: ArchiveError) -> Failure {
        Failure::internal(error)
    }
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Failure {
        match error {
            EngineError::TimedOut => Failure::TimedOut,
            _ => Failure::internal(error),
        }
    }
}

impl From<HistoryError> for Failure {
    fn from(error: HistoryError) -> Failure {
        match error {
            HistoryError::Engine(error) => error.into(),
            HistoryError::Query(error) => error.into(),
            HistoryError::NotFound(_) => Failure::NoRecord(error.to_string()),
            HistoryError::Ambiguous(_, records) => Failure::Ambiguous(records),
        }
    }
}

impl From<ChoiceError> for Failure {
    fn from(error: ChoiceError) -> Failure {
        Failure::NotFound(error.to_string())
    }
}

impl From<AnswerError> for Failure {
    fn from(error: AnswerError) -> Failure {
        match error {
            AnswerError::Recovery(error) => error.into(),
            AnswerError::Sources(error) => error.into(),
            AnswerError::NeverPosted(_) | AnswerError::NoPatch(_) => {
                Failure::NotFound(error.to_string())
            }
            AnswerError::IncompleteVersion(version) => {
                Failure::Refused(format!("{version}; partial=1 compares what there is"))
            }
            _ => Failure::Refused(error.to_string()),
        }
    }
}

impl From<RecoveryError> for Failure {
    fn from(error: RecoveryError) -> Failure {
        match error {
            RecoveryError::Lookup(error) => error.into(),
            RecoveryError::Repository(_) | RecoveryError::Write(_) => Failure::internal(error),
            RecoveryError::NoFile { .. } | RecoveryError::FileNotMailed { .. } => {
                Failure::NotFound(error.to_string())
            }
            RecoveryError::AmbiguousPath(_, paths) => Failure::AmbiguousPath(paths),
            RecoveryError::SeveralRepositories(_)
            | RecoveryError::NoCommit(_)
            | RecoveryError::Folder(_)
            | RecoveryError::TooManyPaths(..) => Failure::Refused(error.to_string()),
        }
    }
}
