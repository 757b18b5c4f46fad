//! Sends each write on to the cluster.

use hunkmail_cluster::{Client, Event as Step, Extent, Reader, Writer};

use super::holdings::Held;
use super::identity::claim_writer_name;
use crate::archive::Archive;
use crate::derivation::Derivation;
use crate::embedded::Embedded;
use crate::error::Result;
use crate::update::report::{Event, Reporter};

const RECEIPT_FILE: &str = "cluster-receipt";

pub struct Outlet(Writer);

impl Outlet {
    /// `None` for an archive without a cluster. The caller must hold the archive's lock.
    pub fn open(archive: &Archive, derivation: Derivation, waits: bool) -> Result<Option<Outlet>> {
        let Some(address) = archive.cluster()? else {
            return Ok(None);
        };
        let client = if waits {
            Client::for_writing(address)?
        } else {
            Client::for_reading(address)?
        };
        Writer::probe(&client)?;
        Ok(Some(Outlet(Writer {
            client,
            name: claim_writer_name(archive)?,
            receipt: archive.index_folder().join(RECEIPT_FILE),
            derivation: derivation.version,
            relations: derivation.relations,
            waits,
        })))
    }

    pub fn publish(&self, index: &Embedded, extent: Extent, reporter: &mut Reporter) -> Result<()> {
        let Outlet(writer) = self;
        writer.publish(&Held::in_index(index)?, extent, &mut |step| match step {
            Step::Waiting => reporter.tell(Event::WaitingForCluster),
            Step::Sent(records) => {
                reporter.summary.sent += records;
                let sent = reporter.summary.sent;
                reporter.tell(Event::InCluster(&format!("{sent} sent to the cluster")));
            }
            Step::Copied(records) => {
                let text = format!("{records} copied to the cluster's next index");
                reporter.tell(Event::InCluster(&text));
            }
            Step::Settling => reporter.tell(Event::InCluster("joining threads in the cluster")),
            Step::Refused(refusal) => reporter.fail(&refusal),
        })?;
        reporter.summary.total = Reader::open(&writer.client, writer.derivation)?.record_count()?;
        Ok(())
    }
}
