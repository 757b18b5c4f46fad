//! Finds who wrote a mail whose `From` a list has rewritten, so as to pass the writer's DMARC policy.
//!
//! ```text
//! From: Ada Lind via lamp-dev <lamp-dev@example.org>
//! Reply-To: Ada Lind <ada@example.org>
//! ```
//!
//! Lists differ in where they leave the true address. If it is nowhere, it stays unknown.

use crate::field::person::Person;

/// The headers that may tell the writer. A saved page has none.
#[derive(Debug, Default)]
pub struct SenderHeaders {
    /// `X-Original-From` of Google Groups, Sympa and b4, or RFC 5703's `Original-From`.
    pub original_from: Option<String>,
    /// `X-Original-Sender` of Google Groups.
    pub original_sender: Option<String>,
    /// Mailman 3's `X-MailFrom`, which may be an address for bounces.
    pub mail_from: Option<String>,
    pub reply_to: String,
    /// `List-Post`, or another header with the list's address.
    pub list_address: String,
}

impl SenderHeaders {
    pub fn writer(&self, from: &Person, cc: &str) -> Person {
        let via = from.via();
        let name = match &via {
            Some(via) => via.name,
            None => from.name.as_deref(),
        };
        let with_address = |email: Option<String>| Person {
            // Mailman writes `ada--- via lamp-dev` for a writer without a name.
            name: name
                .filter(|name| email.is_none() || !name.ends_with("---"))
                .map(String::from),
            email,
            login: None,
        };

        if let Some(original) = full_address(self.original_from.as_deref())
            && original.email != from.email
        {
            return match original.name {
                Some(_) => original,
                None => with_address(original.email),
            };
        }
        if let Some(address) = unmasked_address(from) {
            return with_address(Some(address));
        }
        let is_passed_on = via.is_some() || from.has_tool_address();
        if !is_passed_on && !self.is_lists_address(from) {
            return from.clone();
        }
        match self.address_in_headers(from, name.unwrap_or_default(), cc) {
            // A commit hook may well send under the list's address.
            None if !is_passed_on => from.clone(),
            address => with_address(address),
        }
    }

    fn is_lists_address(&self, person: &Person) -> bool {
        let Some(address) = &person.email else {
            return false;
        };
        // LISTSERV writes `00000003f16b4808-dmarc-request@`.
        address.contains("-dmarc-request@")
            || self
                .list_address
                .split(['<', '>', ':', ' ', '?'])
                .any(|word| word.eq_ignore_ascii_case(address))
    }

    /// Mailman adds the writer to `Reply-To`, or to `Cc` if replies go to the list.
    fn address_in_headers(&self, from: &Person, name: &str, cc: &str) -> Option<String> {
        if let Some(sender) = full_address(self.original_sender.as_deref())
            && sender.email != from.email
        {
            return sender.email;
        }
        for header in [self.reply_to.as_str(), cc] {
            let mut addresses = Vec::new();
            for person in Person::list_from_header(header) {
                let is_list = person.email == from.email || self.is_lists_address(&person);
                if !is_list && !person.has_tool_address() && self.is_writer(&person, name) {
                    addresses.extend(person.email);
                }
            }
            addresses.dedup();
            if addresses.len() == 1 {
                return addresses.pop();
            }
        }
        None
    }

    fn is_writer(&self, person: &Person, name: &str) -> bool {
        match (&person.name, name.strip_suffix("---")) {
            (_, Some(local_part)) => person.local_part() == Some(local_part),
            (Some(own_name), None) => own_name == name,
            (None, None) => self.mail_from.is_some() && person.email == self.mail_from,
        }
    }
}

/// The person behind an author that a commit has recorded as `Ada Lind via lamp-dev`, which is what
/// `git am` makes of such a mail. The address is the list's, unless theirs is folded into it.
pub fn without_list(person: &mut Person) {
    if person.via().is_some() {
        let writer = SenderHeaders::default().writer(person, "");
        person.name = writer.name;
        person.email = writer.email;
    }
}

fn full_address(header: Option<&str>) -> Option<Person> {
    let person = Person::from_header(header?);
    person.email.as_ref()?.contains('@').then_some(person)
}

/// The address that a list has folded into another:
///
/// ```text
/// ada=40example.org@dmarc.ietf.org
/// ada=example.org@groups.io
/// ada@example.org.INVALID
/// ```
fn unmasked_address(from: &Person) -> Option<String> {
    let (local_part, host) = from.email.as_ref()?.rsplit_once('@')?;
    let (user, domain) = if let Some((domain, last_label)) = host.rsplit_once('.')
        && last_label.eq_ignore_ascii_case("invalid")
    {
        (local_part, domain)
    } else if host.starts_with("dmarc.") {
        local_part.rsplit_once("=40")?
    } else if host == "groups.io" || from.via().is_some() {
        local_part.split_once('=')?
    } else {
        return None;
    };
    let is_domain = domain.contains('.') && !domain.contains('=');
    is_domain.then(|| format!("{user}@{domain}"))
}

#[cfg(test)]
mod tests {
    use crate::mail::entity::Entity;
    use crate::mail::envelope::Envelope;

    fn writer(from: &str, more_headers: &str) -> String {
        let headers =
            format!("List-Post: <mailto:dev@example.net>\nFrom: {from}\n{more_headers}\n");
        let entity = Entity::parse(headers.as_bytes()).unwrap();
        Envelope::new(&entity.headers).writer().to_string()
    }

    #[test]
    fn the_writer_is_found_wherever_the_list_left_them() {
        let munged = "Ada via Dev <dev@example.net>";
        for (from, more_headers) in [
            (munged, "Reply-To: Ada <ada@example.org>"),
            (
                munged,
                "Reply-To: Dev <dev@example.net>, \"Ada\" <ada@example.org>",
            ),
            (
                munged,
                "Reply-To: dev@example.net\nCc: \"B, C\" <b@example.org>, Ada <ada@example.org>",
            ),
            (
                munged,
                "Reply-To: ada@example.org\nX-MailFrom: ada@example.org",
            ),
            (munged, "X-Original-From: ada@example.org"),
            (
                "\"'Ada' via Dev\" <dev@example.net>",
                "X-Original-Sender: ada@example.org",
            ),
            ("Ada via <dev@example.net>", "Cc: Ada <ada@example.org>"),
            (
                "\"Ada\" (via dev Mailing List) <dev@example.net>",
                "X-Original-From: ada@example.org",
            ),
            (
                "Dev <dev@example.net>",
                "Original-From: Ada <ada@example.org>",
            ),
            ("Ada <dev@example.net>", "Reply-To: Ada <ada@example.org>"),
            (
                "Ada <01-dmarc-request@example.net>",
                "Reply-To: Ada <ada@example.org>",
            ),
            ("Ada <ada=40example.org@dmarc.example.net>", ""),
            (
                "\"Ada via lists.example.net\" <ada=example.org@lists.example.net>",
                "",
            ),
            ("Ada <ada@example.org.INVALID>", ""),
            ("Ada <ada@example.org>", "Reply-To: Ada <home@example.org>"),
        ] {
            assert_eq!(
                writer(from, more_headers),
                "Ada <ada@example.org>",
                "{from} {more_headers}"
            );
        }
        let nameless = writer(
            "ada--- via Dev <dev@example.net>",
            "Cc: b@example.org, ada@example.org",
        );
        assert_eq!(nameless, "ada@example.org");
    }

    #[test]
    fn an_address_is_never_guessed() {
        for more_headers in [
            "Reply-To: other-list@example.net",
            "Reply-To: Ada <dev@example.net>",
            "X-MailFrom: bounces@example.org",
            "Cc: Ada <gerrit@example.org>",
            "Cc: Ada <one@example.org>, Ada <two@example.org>",
        ] {
            assert_eq!(
                writer("Ada via Dev <dev@example.net>", more_headers),
                "Ada",
                "{more_headers}"
            );
        }
        for from in [
            "Hook <dev@example.net>",
            "Ada <ada@example.invalid>",
            "Ada <a=b.c@example.org>",
        ] {
            assert_eq!(writer(from, ""), from);
        }
    }
}
