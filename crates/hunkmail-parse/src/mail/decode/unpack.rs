//! Opens attachments such as `lamp.patch.gz`, `patches.tar.xz` and `patches.zip`, within the
//! mail's budget. What is corrupt or past a limit is left out, and costs nothing else.

use std::io::{self, Read};
use std::ops::ControlFlow;

use hunkmail_sources::{Bundle, Cause, Compression, MAX_ARCHIVE_DEPTH, read_bounded};

use crate::budget::Budget;
use crate::record::Warning;

/// What one packed attachment holds.
#[derive(Default)]
pub struct Unpacked {
    pub files: Vec<Vec<u8>>,
    /// The files were in a tar or zip file, and not just compressed.
    pub is_bundle: bool,
    /// Why something is missing.
    pub warning: Option<Warning>,
}

/// `None` if the bytes are not packed.
pub fn unpack(bytes: &[u8], budget: &Budget) -> Option<Unpacked> {
    if !is_packed(bytes) {
        return None;
    }
    let mut unpacked = Unpacked::default();
    unpacked.open(bytes, 1, budget);
    Some(unpacked)
}

fn is_packed(bytes: &[u8]) -> bool {
    Compression::of(bytes).is_some() || Bundle::of(bytes).is_some()
}

impl Unpacked {
    /// `depth` counts this archive and those around it.
    fn open(&mut self, bytes: &[u8], depth: usize, budget: &Budget) {
        if depth > MAX_ARCHIVE_DEPTH || budget.bytes_left_to_unpack() == 0 {
            self.warning = Some(Warning::PartPastLimit);
        } else if let Some(compression) = Compression::of(bytes) {
            match compression.decoder(bytes) {
                Ok(mut decoder) => self.take(&mut decoder, depth, budget),
                Err(_) => self.note_damage(),
            }
        } else if let Some(bundle) = Bundle::of(bytes) {
            self.is_bundle = true;
            let outcome = bundle.read(bytes, &mut |member| self.take_member(member, depth, budget));
            if outcome.is_err() {
                self.note_damage();
            }
        }
    }

    fn take_member(
        &mut self,
        member: io::Result<&mut dyn Read>,
        depth: usize,
        budget: &Budget,
    ) -> ControlFlow<()> {
        if budget.bytes_left_to_unpack() == 0 {
            self.warning = Some(Warning::PartPastLimit);
            return ControlFlow::Break(());
        }
        match member {
            Ok(content) => self.take(content, depth, budget),
            Err(_) => self.note_damage(),
        }
        ControlFlow::Continue(())
    }

    fn take(&mut self, content: &mut dyn Read, depth: usize, budget: &Budget) {
        // `Take` counts what was read, even if the reading fails.
        let mut counted = content.take(u64::MAX);
        let outcome = read_bounded(&mut counted, budget.bytes_left_to_unpack());
        budget.spend_on_unpacking((u64::MAX - counted.limit()) as usize);
        match outcome {
            Ok(bytes) if is_packed(&bytes) => self.open(&bytes, depth + 1, budget),
            Ok(mut bytes) => {
                bytes.shrink_to_fit();
                self.files.push(bytes);
            }
            Err(Cause::Limit { .. }) => self.warning = Some(Warning::PartPastLimit),
            Err(_) => self.note_damage(),
        }
    }

    fn note_damage(&mut self) {
        self.warning.get_or_insert(Warning::BadEncoding);
    }
}
