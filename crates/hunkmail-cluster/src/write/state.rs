//! Changes a writer's state, unless someone else has. Of two archives that reach for one name at
//! once, only one gets it.

use super::bulk::{self, BulkItem, Visible};
use super::get;
use super::indexes::ClusterIndex;
use crate::error::{Error, Result};
use crate::stored::mapping::META;
use crate::stored::meta::{MetaDocument, WriterState};

/// `None` stands for no state. Fails with [`Error::Changed`] unless the cluster has `old`.
pub fn replace(
    live: &ClusterIndex,
    old: Option<&WriterState>,
    new: Option<&WriterState>,
) -> Result<()> {
    let Some(either) = old.or(new) else {
        return Ok(());
    };
    let keys = [MetaDocument::Writer(either.clone()).key()];
    let document = match new {
        Some(state) => Some(MetaDocument::Writer(state.clone()).document()?),
        None => None,
    };
    let (client, write_alias) = (&live.client, live.write_alias());
    // A conflict may be with an earlier try of the same write, so only a second look tells.
    loop {
        let stored = get::documents(client, &write_alias, &keys, &[META])?
            .pop()
            .flatten();
        let mut current = None;
        if let Some(stored) = &stored
            && let MetaDocument::Writer(state) = MetaDocument::in_fields(&stored.fields)?
        {
            current = Some(state);
        }
        if current.as_ref() == new {
            return Ok(());
        }
        if current.as_ref() != old {
            live.refresh()?;
            return Err(Error::Changed);
        }
        let version = stored.map(|stored| stored.version);
        let swap = BulkItem::swap(&keys[0], version, document.as_ref())?;
        bulk::send_all(client, &write_alias, &[swap], Visible::AtOnce)?;
    }
}
