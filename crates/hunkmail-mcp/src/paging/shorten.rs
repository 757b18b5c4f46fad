//! Shortens a JSON value and keeps its shape. Every field stays, so a patch of 100 MB still has its
//! Message-ID, its links and the first of its comments. Only lists and strings lose their ends.

use hunkmail_words::count;

use super::json_text::{elements, inside, members, start_of_string};

/// No field gets less room, so that ids, names and paths stay whole.
const LEAST_ROOM: usize = 250;

/// A value that fits, and where it differs from the whole.
#[derive(Default)]
pub struct Shortened {
    pub text: String,
    pub cuts: Vec<Cut>,
    /// The way to the value that is being written.
    steps: Vec<String>,
}

/// The end of a list or string that was left out.
pub struct Cut {
    /// The way to the list or string.
    pub steps: Vec<String>,
    /// Its elements or bytes that are there.
    pub kept: usize,
    /// `12 items`.
    pub omitted: String,
}

impl Shortened {
    /// To about `room` bytes.
    pub fn of(value: &str, room: usize) -> Shortened {
        let mut shortened = Shortened::default();
        shortened.write(value, room);
        shortened
    }

    fn write(&mut self, value: &str, room: usize) {
        let room = room.max(LEAST_ROOM);
        match value.chars().next() {
            Some('{') if value.len() > room => self.write_object(value, room),
            Some('[') if value.len() > room => self.write_list(value, room),
            Some('"') if value.len() > room => self.write_string(inside(value), room),
            _ => self.text += value,
        }
    }

    fn write_child(&mut self, step: String, value: &str, room: usize) {
        self.steps.push(step);
        self.write(value, room);
        self.steps.pop();
    }

    fn write_object(&mut self, object: &str, room: usize) {
        let members = members(object);
        let sizes = Vec::from_iter(members.iter().map(|member| member.value.len()));
        let names = object.len() - sizes.iter().sum::<usize>();
        let share = fair_share(sizes, room.saturating_sub(names));
        self.text.push('{');
        for (position, member) in members.iter().enumerate() {
            let comma = if position > 0 { "," } else { "" };
            self.text += &format!("{comma}\"{}\":", member.name);
            self.write_child(member.name.into(), member.value, share);
        }
        self.text.push('}');
    }

    /// Whole elements, and the start of one more if half the room is still free.
    fn write_list(&mut self, list: &str, room: usize) {
        let mut elements = elements(list).peekable();
        let (mut kept, mut free) = (0, room);
        self.text.push('[');
        while let Some(element) = elements.next_if(|next| next.len() < free || free > room / 2) {
            if kept > 0 {
                self.text.push(',');
            }
            self.write_child(kept.to_string(), element, free);
            free = free.saturating_sub(element.len() + ",".len());
            kept += 1;
        }
        self.text.push(']');
        self.note_cut(kept, elements.count(), "item");
    }

    fn write_string(&mut self, spelt: &str, room: usize) {
        let start = start_of_string(spelt, room);
        self.text += &format!("\"{start}\"");
        self.note_cut(start.len(), spelt.len() - start.len(), "byte");
    }

    fn note_cut(&mut self, kept: usize, omitted: usize, unit: &str) {
        if omitted > 0 {
            self.cuts.push(Cut {
                steps: self.steps.clone(),
                kept,
                omitted: count(omitted, unit),
            });
        }
    }
}

/// The most that one field may have, if small ones stay whole and the others share the rest evenly.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (position, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - position);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn long_fields_share_the_room_and_short_ones_stay() {
        let lines = vec!["+dim();"; 1000];
        let files = json!([{"lines": ["+a"]}, {"lines": lines}, {"lines": []}]);
        let whole = json!({"files": files, "id": "8c1f", "message": "x".repeat(9000)});
        let shortened = Shortened::of(&whole.to_string(), 2000);
        assert!((1900..2100).contains(&shortened.text.len()));
        let value: Value = serde_json::from_str(&shortened.text).unwrap();
        assert_eq!(value["id"], "8c1f");
        let places = shortened.cuts.iter().map(|cut| cut.steps.join("/"));
        assert_eq!(
            Vec::from_iter(places),
            ["files/1/lines", "files", "message"]
        );
        let kept_lines = value["files"][1]["lines"].as_array().unwrap().len();
        assert_eq!(shortened.cuts[0].kept, kept_lines);
        assert_eq!(shortened.cuts[1].omitted, "1 item");
    }
}
