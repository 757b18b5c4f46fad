//! The one sign that two people have the same name: one reviews the other's patch.
//!
//! ```text
//! From: Jan Ek <jan@south.example.org>
//! To: Jan Ek <ek@north.example.org>
//! Subject: Re: [PATCH] lamp: turn
//!
//! Reviewed-by: Jan Ek <jan@south.example.org>
//! ```
//!
//! A plain answer is no such sign, since people often follow up on their own mail from home.

use hunkmail_parse::{Person, Record};

use super::reply::{Offer, writer};
use super::trailer::split_at_address;
use crate::people::Identity;

/// The reply's writer, and the person of their name whose patch it reviews. It must be whole.
pub fn namesakes_in(reply: &Record) -> Option<[Person; 2]> {
    if !reply.has_reply_subject() {
        return None;
    }
    let answered = first_recipient(reply)?;
    let (own, its) = (Identity::of(writer(reply)), Identity::of(&answered));
    if !own.is(&its) || own.has_account_of(&its) || !own.has_address() || !its.has_address() {
        return None;
    }
    for trailer in Offer::of(reply).valid {
        if trailer.verdict().is_some()
            && let Some(named) = &trailer.person
            && !Identity::of(named).has_account_of(&its)
        {
            return Some([writer(reply).clone(), answered]);
        }
    }
    None
}

/// A reply goes first to the one whom it answers. `None` if they have no name there.
fn first_recipient(reply: &Record) -> Option<Person> {
    let (name, address, _) = split_at_address(&reply.to)?;
    if name.contains('@') {
        return None;
    }
    let mut person = Person::default();
    person.name = Some(name.trim_matches([' ', '"', '<']).into());
    person.email = Some(address.into());
    Some(person)
}

impl Identity {
    /// The record's author. A whole record also tells which namesake they are not.
    pub fn author_of(record: &Record) -> Identity {
        identity_in(&record.author, record)
    }

    /// The same for the mail's sender.
    pub fn sender_of(record: &Record) -> Identity {
        identity_in(&record.sender, record)
    }
}

fn identity_in(person: &Person, record: &Record) -> Identity {
    match namesakes_in(record) {
        Some([_, answered]) => Identity::of(person).apart_from(&Identity::of(&answered)),
        None => Identity::of(person),
    }
}

#[cfg(test)]
mod tests {
    use crate::people::Identity;
    use crate::samples::person;

    #[test]
    fn only_a_verdict_on_the_others_patch_makes_two_of_one_name() {
        const NORTH: &str = "Jan Ek <ek@north.example.org>";
        const SOUTH: &str = "Jan Ek <jan@south.example.org>";
        let north = Identity::of(&person("Jan Ek", "ek@north.example.org"));
        let turned = "\"Ek, Jan\" <ek@north.example.org>, dev@x";
        let second = &format!("bo@x, {NORTH}");
        for (to, body, is_same) in [
            (NORTH, format!("Reviewed-by: {SOUTH}"), false),
            (turned, format!("Nacked-by: {SOUTH}"), false),
            (NORTH, "Ping.".into(), true),
            (NORTH, format!("Signed-off-by: {SOUTH}"), true),
            (NORTH, format!("Tested-by: {NORTH}"), true),
            (NORTH, "Acked-by: Bo Berg <bo@x>".into(), true),
            (second, format!("Acked-by: {SOUTH}"), true),
        ] {
            let mail = format!("From: {SOUTH}\nTo: {to}\nSubject: Re: [PATCH] turn\n\n{body}\n");
            let reply = &hunkmail_parse::parse_mail(mail.as_bytes()).unwrap()[0];
            assert_eq!(Identity::author_of(reply).is(&north), is_same, "{mail}");
            assert_eq!(north.is(&Identity::sender_of(reply)), is_same, "{mail}");
        }
    }
}
