//! Each dialect's fixture on each archiver's page, with seeded damage: the fields stay right, and
//! lines are either right or flagged.

use fastrand::Rng;
use hunkmail_parse::{Date, File, Record, parse_mail};

use crate::fixture::Fixture;

const SEEDS: u64 = 80;

/// The dialects whose layout `page/mend` can restore. Any other is read only from whole pages.
const MENDED: &str = "apache-git bazaar bitkeeper buildroot cvs gerrit git-fields git-log git-raw github \
    gitlab kde llvm-git mercurial mercurial-export mm-commits patch phabricator postgresql pull-request \
    python-git stable-queue subversion tip-bot";

/// A mail whose body a page can show as it stands.
struct Mail {
    record: Record,
    body: String,
}

impl Mail {
    fn of(fixture: &Fixture) -> Option<Mail> {
        let text = str::from_utf8(&fixture.bytes).ok()?;
        let (headers, body) = text.split_once("\n\n")?;
        if headers.contains("Content-") {
            return None;
        }
        Some(Mail {
            record: fixture.only_record(),
            body: body.into(),
        })
    }
}

#[derive(Clone, Copy, Debug)]
enum Archiver {
    Pipermail,
    Lore,
    Marc,
    MailArchive,
    HyperKitty,
}

/// What stands above and below the mail.
struct Frame {
    top: String,
    foot: &'static str,
}

impl Archiver {
    const ALL: [Archiver; 5] = [
        Archiver::Pipermail,
        Archiver::Lore,
        Archiver::Marc,
        Archiver::MailArchive,
        Archiver::HyperKitty,
    ];

    fn frame(self, record: &Record) -> Frame {
        let subject = record.subject.as_deref().unwrap();
        let name = record.sender.label().unwrap();
        let address = record.sender.email.as_deref().unwrap();
        let sent = chrono::DateTime::from_timestamp(record.sent.unwrap().timestamp(), 0).unwrap();
        let (top, foot) = match self {
            Archiver::Pipermail => (
                format!(
                    "{subject}\n{name}\n{}\n{}\n  • Previous message: Oil the gear\n\
                     • Messages sorted by: [ date ] [ thread ] [ subject ] [ author ]\n",
                    address.replace('@', " at "),
                    sent.format("%a %b %e %T UTC %Y"),
                ),
                "More information about the lamp-dev\nmailing list\n",
            ),
            Archiver::Lore => (
                format!(
                    "lamp-dev archive mirror\n help / color / mirror / Atom feed\n\
                     From: {name} <{address}>\nTo: bo@example.org,\n\tchen@example.org\n\
                     Subject: {subject}\nDate: {}\t[thread overview]\n\
                     Message-ID: <1@example.org> (raw)\n",
                    sent.to_rfc2822(),
                ),
                "next reply\tother threads:[~2024-06-03  7:00 UTC|newest]\nReply instructions:\n",
            ),
            Archiver::Marc => (
                format!(
                    "[prev in list] [next in list] [prev in thread] [next in thread] \n\n\
                     List:       lamp-dev\nSubject:    {subject}\nFrom:       {name} <{}>\n\
                     Date:       {}\n[Download RAW message or body]\n",
                    address.replace('@', " () ").replace('.', " ! "),
                    sent.format("%F %T"),
                ),
                "[prev in list] [next in list] [prev in thread] [next in thread] \nConfigure\n",
            ),
            Archiver::MailArchive => (
                format!(
                    "Skip to site navigation (Press enter)\n{subject}\n{name} {}\n",
                    sent.to_rfc2822(),
                ),
                "Previous message\nView by thread\nReply via email to\n",
            ),
            Archiver::HyperKitty => (
                format!(
                    "Sign In\n2024\nJune\nMay\nthread\n{subject}\n{name}\n{}\n",
                    sent.format("%A, %-d %B %Y\n%a, %-d %b '%y\n%-I:%M a.m."),
                ),
                "0\n0\nReply\nBack to the thread\n",
            ),
        };
        Frame { top, foot }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Damage {
    None,
    BlankLines,
    Indents,
    BlankLinesAndIndents,
    LineBreaks,
    /// As mail-archive's pages come out: the first paragraph, then all the rest.
    LineBreaksButOne,
    SpaceAfterLabels,
}

impl Damage {
    const ALL: [Damage; 7] = [
        Damage::None,
        Damage::BlankLines,
        Damage::Indents,
        Damage::BlankLinesAndIndents,
        Damage::LineBreaks,
        Damage::LineBreaksButOne,
        Damage::SpaceAfterLabels,
    ];

    fn apply(self, text: &str) -> String {
        match self {
            Damage::None => text.into(),
            Damage::BlankLines => {
                let kept = text.lines().filter(|line| !line.trim().is_empty());
                kept.map(|line| format!("{line}\n")).collect()
            }
            Damage::Indents => text.lines().map(on_one_line).collect(),
            Damage::BlankLinesAndIndents => Damage::BlankLines.apply(&Damage::Indents.apply(text)),
            Damage::SpaceAfterLabels => text.lines().map(with_glued_label).collect(),
            Damage::LineBreaks => on_one_line(text),
            Damage::LineBreaksButOne => {
                let (first, rest) = text.trim_start().split_once("\n\n").unwrap_or((text, ""));
                on_one_line(first) + &on_one_line(rest)
            }
        }
    }
}

fn with_glued_label(line: &str) -> String {
    match line.split_once(": ") {
        Some((label, value)) if label.starts_with(char::is_alphabetic) && label.len() < 15 => {
            format!("{label}:{}\n", value.trim_start())
        }
        _ => format!("{line}\n"),
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ") + "\n"
}

/// Every field that the page must give as the mail does, as text.
fn fields(record: &Record) -> String {
    // GitLab has the whole hash only at the end of the mail, which a cut takes.
    let revision = record
        .revision
        .as_ref()
        .map(|revision| format!("{:.8}", revision.to_string()));
    let author = record.author.label().map(str::to_lowercase);
    // An archiver may show the sender's name and no address, from which a login cannot be told.
    let is_ada = author.is_some_and(|name| name.starts_with("ada"));
    format!(
        "{:?} {} {:?} {:?} by ada: {is_ada}",
        record.kind, record.dialect, revision, record.title,
    )
}

fn changed_lines(file: &File) -> Vec<&str> {
    file.removed_lines().chain(file.added_lines()).collect()
}

/// What is wrong with the page's record, if anything.
fn fault(page: &Record, mail: &Record, is_cut: bool) -> Option<String> {
    if fields(page) != fields(mail) {
        return Some(fields(page));
    }
    // A page that gives no zone for the mail cannot lend one to the notice.
    let date = page.date.filter(|date| date.offset().is_some());
    let is_same_moment =
        |date: Date| Some(date.timestamp()) == mail.date.map(|date| date.timestamp());
    if page.date.is_none() || !date.is_none_or(is_same_moment) {
        return Some(format!("{:?}", page.date));
    }
    let ([shown], [mailed]) = (&page.files[..], &mail.files[..]) else {
        return Some(format!("{:?}", page.files));
    };
    let is_flagged = shown.incomplete || shown.reconstructed;
    let is_exact = shown.hunks == mailed.hunks;
    // A context diff or one of KDE's is not split once it is on one line, but stays findable.
    let is_kept = |text: &str| text.contains("int period = 12;");
    let is_unsplit = is_kept(&page.notes) || shown.hunks.iter().any(|hunk| is_kept(&hunk.heading));
    let may_lack_lines = is_cut || is_unsplit && shown.incomplete;
    let has_changes = changed_lines(shown) == changed_lines(mailed) || may_lack_lines;
    if shown.path != mailed.path || !has_changes || !is_exact && !is_flagged {
        return Some(format!("{} {:?}", shown.path, shown.hunks));
    }
    None
}

/// Ends the text somewhere in its hunk.
fn cut(text: &mut String, random: &mut Rng) -> bool {
    let (Some(start), Some(end)) = (text.find("#include"), text.rfind("int lit;")) else {
        return false;
    };
    text.truncate(random.usize(start..end));
    true
}

#[test]
fn a_notice_is_read_from_any_damaged_page() {
    let mut faults = Vec::new();
    let mut pages = 0;
    for fixture in Fixture::in_folder("dialects") {
        let Some(mail) = Mail::of(&fixture).filter(|mail| mail.record.sent.is_some()) else {
            continue;
        };
        for seed in 0..SEEDS {
            let mut random = Rng::with_seed(seed);
            let archiver = random.choice(Archiver::ALL).unwrap();
            let mut damage = random.choice(Damage::ALL).unwrap();
            if !MENDED.split(' ').any(|name| name == mail.record.dialect) {
                damage = Damage::None;
            }
            let Frame { mut top, foot } = archiver.frame(&mail.record);
            top.push('\n');
            if damage == Damage::BlankLinesAndIndents {
                top = damage.apply(&top);
            }
            let mut body = damage.apply(&mail.body);
            let is_cut = random.u8(..4) == 0 && cut(&mut body, &mut random);
            let page = top + &body + if is_cut { "" } else { foot };

            let fault = match parse_mail(page.as_bytes()).as_deref() {
                Ok([record]) => fault(record, &mail.record, is_cut),
                other => Some(format!("{other:?}")),
            };
            if let Some(fault) = fault {
                faults.push(format!(
                    "{} {damage:?} {archiver:?}, seed {seed}: {fault}",
                    fixture.name
                ));
            }
            pages += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(pages > 25 * SEEDS);
}

#[test]
fn a_page_of_a_reply_is_a_mail() {
    let reply = Mail::of(&Fixture::named("dialects", "patch")).unwrap();
    for fixture in Fixture::in_folder("dialects") {
        let Some(quoted) = Mail::of(&fixture) else {
            continue;
        };
        let body = format!(
            "Why?\n\nBo Berg wrote:\n> {}",
            quoted.body.replace('\n', "\n> ")
        );
        for archiver in Archiver::ALL {
            for damage in Damage::ALL {
                let Frame { top, foot } = archiver.frame(&reply.record);
                let page = format!("{top}\n{}\n{foot}", damage.apply(&body));
                let case = format!("{} {archiver:?} {damage:?}", fixture.name);
                let [record] = &parse_mail(page.as_bytes()).unwrap()[..] else {
                    panic!("{case}");
                };
                assert_eq!(record.dialect, "mail", "{case}");
                assert_eq!(record.author.name.as_deref(), Some("Ada Lind"), "{case}");
                assert_eq!(
                    on_one_line(&record.message),
                    on_one_line(&damage.apply(&body)),
                    "{case}"
                );
            }
        }
    }
}
