//! Parses mails in batches on all cores, while the caller reads the next and stores the last.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};

use hunkmail_parse::Record;
use hunkmail_sources::{Layout, RawMail};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::derivation::{Derivation, source_of};
use crate::error::{Result, damaged};
use crate::snapshot::IndexSnapshot;
use crate::sources::attachments::Linked;
use crate::sources::problem::InputProblem;
use crate::stored::entry::{InputNumber, MailDigest};
use crate::stored::ledger::FileStamp;
use crate::write::prepared::Prepared;

const BATCH_BYTES: u64 = 1 << 20;
const BATCH_STEPS: usize = 1024;
/// The mail that may be with the workers while the caller goes on.
const BYTES_UNDER_WAY: u64 = 4 << 20;
const BATCHES_UNDER_WAY: usize = 4;

/// What happens while the sources are read, in order.
pub enum ReadStep<Mail> {
    Begin(InputStart),
    Mail(Mail),
    End(InputEnd),
}

/// The mails that follow are this input's.
pub struct InputStart {
    pub input: InputNumber,
    pub stored_path: PathBuf,
    pub path: PathBuf,
    pub pass: u32,
}

pub enum InputEnd {
    File {
        /// From before it was read.
        stamp: FileStamp,
        read: Result<Layout, InputProblem>,
    },
    Git {
        state: Vec<String>,
        /// The mails that an inbox names and lacks.
        read: Result<Vec<String>, InputProblem>,
    },
}

pub struct Unparsed {
    pub mail: Result<RawMail, InputProblem>,
    pub stored_path: PathBuf,
    /// Of its file up to this mail, if a later reading may begin here.
    pub fingerprint: Option<u64>,
}

pub struct Parsed {
    pub offset: u64,
    pub fingerprint: Option<u64>,
    pub digest: Option<MailDigest>,
    pub linked: Linked,
    pub records: Result<Vec<Result<Prepared>>, InputProblem>,
}

pub struct Batch<Mail> {
    pub steps: Vec<ReadStep<Mail>>,
    pub bytes: u64,
}

/// What the workers share.
struct Preparer {
    derivation: Derivation,
    /// The index before this run.
    earlier: IndexSnapshot,
    /// The last bits of each id that this run has met.
    met: Mutex<FxHashSet<u32>>,
}

impl Preparer {
    /// A copy is spared the work on its terms and keys, which is about half of all. A wrong guess
    /// only leaves that work to the writer.
    fn prepare(&self, record: Record) -> Result<Prepared> {
        let mut met = self.met.lock().unwrap_or_else(PoisonError::into_inner);
        let is_first = met.insert(record.id.0 as u32);
        drop(met);
        if is_first && self.earlier.row_of(record.id)?.is_none() {
            Prepared::new(record, self.derivation.relations)
        } else {
            Prepared::likely_copy(record)
        }
    }
}

pub struct Pipeline {
    preparer: Arc<Preparer>,
    batch_bytes: u64,
    filling: Batch<Unparsed>,
    under_way: VecDeque<Receiver<Batch<Parsed>>>,
    bytes_under_way: u64,
}

impl Pipeline {
    /// No batch grows past `most_bytes` by more than one mail.
    pub fn new(derivation: Derivation, earlier: IndexSnapshot, most_bytes: u64) -> Pipeline {
        Pipeline {
            preparer: Arc::new(Preparer {
                derivation,
                earlier,
                met: Mutex::default(),
            }),
            batch_bytes: BATCH_BYTES.min(most_bytes),
            filling: Batch {
                steps: Vec::new(),
                bytes: 0,
            },
            under_way: VecDeque::new(),
            bytes_under_way: 0,
        }
    }

    pub fn push(&mut self, step: ReadStep<Unparsed>) {
        if let ReadStep::Mail(Unparsed { mail: Ok(mail), .. }) = &step {
            self.filling.bytes += mail.bytes.len() as u64;
        }
        self.filling.steps.push(step);
        if self.filling.bytes >= self.batch_bytes || self.filling.steps.len() >= BATCH_STEPS {
            self.send();
        }
    }

    /// Hands the batch that is being filled to the workers.
    pub fn send(&mut self) {
        if self.filling.steps.is_empty() {
            return;
        }
        let steps = std::mem::take(&mut self.filling.steps);
        let bytes = std::mem::take(&mut self.filling.bytes);
        let preparer = self.preparer.clone();
        let (sender, receiver) = mpsc::channel();
        rayon::spawn(move || {
            let steps = steps.into_par_iter();
            let steps = steps.map(|step| parse_step(step, &preparer)).collect();
            // Nobody listens any more after a failed write.
            let _ = sender.send(Batch { steps, bytes });
        });
        self.under_way.push_back(receiver);
        self.bytes_under_way += bytes;
    }

    /// Whether a batch must be taken before more is pushed.
    pub fn is_full(&self) -> bool {
        self.bytes_under_way > BYTES_UNDER_WAY || self.under_way.len() > BATCHES_UNDER_WAY
    }

    /// Waits for the oldest batch that was sent.
    pub fn take(&mut self) -> Result<Option<Batch<Parsed>>> {
        let Some(receiver) = self.under_way.pop_front() else {
            return Ok(None);
        };
        let batch = receiver.recv().map_err(damaged)?;
        self.bytes_under_way -= batch.bytes;
        Ok(Some(batch))
    }
}

fn parse_step(step: ReadStep<Unparsed>, preparer: &Preparer) -> ReadStep<Parsed> {
    match step {
        ReadStep::Begin(beginning) => ReadStep::Begin(beginning),
        ReadStep::Mail(unparsed) => ReadStep::Mail(parse(unparsed, preparer)),
        ReadStep::End(ending) => ReadStep::End(ending),
    }
}

fn parse(unparsed: Unparsed, preparer: &Preparer) -> Parsed {
    let derivation = preparer.derivation;
    let mut parsed = Parsed {
        offset: 0,
        fingerprint: unparsed.fingerprint,
        digest: None,
        linked: Linked::default(),
        records: Ok(Vec::new()),
    };
    let mail = match unparsed.mail {
        Ok(mail) => mail,
        Err(problem) => {
            parsed.records = Err(problem);
            return parsed;
        }
    };
    parsed.offset = mail.place.offset;
    if mail.is_deleted() {
        parsed.records = Err(InputProblem::Deleted);
        return parsed;
    }
    parsed.digest = Some(MailDigest::of(&mail.bytes));
    parsed.linked = Linked::of(&mail, derivation.parser);
    let records = (derivation.parser)(&mail.bytes, &source_of(&mail));
    drop(mail);
    match records {
        Ok(records) => {
            let mut prepared = Vec::with_capacity(records.len());
            for mut record in records {
                for source in &mut record.sources {
                    source.path.clone_from(&unparsed.stored_path);
                }
                prepared.push(preparer.prepare(record));
            }
            parsed.records = Ok(prepared);
        }
        Err(error) => parsed.records = Err(error.into()),
    }
    parsed
}
