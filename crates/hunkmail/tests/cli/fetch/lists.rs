//! A list whose mail a test changes, and the archivers that Debian lacks, written after their
//! sources: Mailman 2.1's `HyperArch.py`, Pony Mail's `site/api/` and Foal's `server/endpoints/`.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use chrono::{Datelike, Months, NaiveDate, Utc};
use serde_json::{Value, json};

use crate::support::mail::{gzip, numbered};
use crate::support::server::{Request, Server, answer, static_file};
use crate::support::{Sandbox, files_under};

/// The first day of the month, so many months ago.
pub fn months_ago(count: u32) -> NaiveDate {
    Utc::now().date_naive().with_day(1).unwrap() - Months::new(count)
}

/// The patch `change NUMBER`, sent in that month.
pub fn mail_of(month: NaiveDate, number: usize) -> String {
    let day = month.with_day(15).unwrap().format("%a, %d %b %Y");
    numbered(number..number + 1).replace("Mon, 3 Jun 2024", &day.to_string())
}

/// The number in each hit's title, in order.
#[track_caller]
pub fn numbers_in(sandbox: &Sandbox, query: &str) -> Vec<usize> {
    let titles = sandbox.titles(query);
    let number = |title: &String| title.rsplit(' ').next().unwrap().parse().unwrap();
    let mut numbers: Vec<usize> = titles.iter().map(number).collect();
    numbers.sort_unstable();
    numbers
}

#[track_caller]
pub fn assert_has(sandbox: &Sandbox, numbers: impl IntoIterator<Item = usize>) {
    assert_eq!(numbers_in(sandbox, ""), Vec::from_iter(numbers));
}

/// That of the first mirror.
pub fn mirror_folder(sandbox: &Sandbox) -> PathBuf {
    let files = files_under(&sandbox.path("archive/data/mirrors"));
    let state = files.iter().find(|file| file.ends_with(".mirror.json"));
    state.unwrap().parent().unwrap().into()
}

/// Moves back each time that the first mirror has noted.
pub fn let_days_pass(sandbox: &Sandbox, days: i64) {
    fn move_back(value: &mut Value, seconds: i64) {
        let recent = Utc::now().timestamp() / 2..=Utc::now().timestamp();
        if let Some(time) = value.as_i64().filter(|number| recent.contains(number)) {
            *value = (time - seconds).into();
        } else if let Some(members) = value.as_object_mut() {
            for member in members.values_mut() {
                move_back(member, seconds);
            }
        }
    }
    let path = mirror_folder(sandbox).join(".mirror.json");
    let mut state: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    move_back(&mut state, days * 24 * 3600);
    fs::write(&path, state.to_string()).unwrap();
}

/// The month of each mail, by its number.
#[derive(Clone, Default)]
pub struct List(Arc<Mutex<BTreeMap<usize, NaiveDate>>>);

#[derive(Clone, Copy, PartialEq)]
pub enum RawMbox {
    Unlinked,
    Forbidden,
    Served,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pony {
    First,
    Foal,
}

impl List {
    /// With two mails in each of the last `months` months.
    pub fn aged(months: u32) -> List {
        let list = List::default();
        for (first, age) in (0..).step_by(2).zip((0..months).rev()) {
            list.post(age, first..first + 2);
        }
        list
    }

    pub fn post(&self, age: u32, numbers: Range<usize>) {
        let dated = numbers.map(|number| (number, months_ago(age)));
        self.0.lock().unwrap().extend(dated);
    }

    pub fn remove(&self, number: usize) {
        self.0.lock().unwrap().remove(&number);
    }

    fn months(&self) -> BTreeMap<NaiveDate, Vec<String>> {
        let mut months = BTreeMap::<_, Vec<_>>::new();
        for (number, month) in self.0.lock().unwrap().iter() {
            let mail = mail_of(*month, *number);
            months.entry(*month).or_default().push(mail);
        }
        months
    }

    /// At `/pipermail/lamp/`. The nightly job has not yet packed the latest mail.
    pub fn in_pipermail(&self, raw: RawMbox) -> Server {
        let list = self.clone();
        Server::start(move |request| list.answer_as_pipermail(request, raw))
    }

    fn answer_as_pipermail(&self, request: &Request, raw: RawMbox) -> Vec<u8> {
        let months = self.months();
        let mut index = String::from("<!DOCTYPE HTML><a href=\"/mailman/listinfo/lamp\">More</a>");
        if raw != RawMbox::Unlinked {
            index += "<a href=\"../lamp.mbox/lamp.mbox\">download the full raw archive</a>";
        }
        let below_index = request.path.trim_start_matches("/pipermail/lamp/");
        for (month, mails) in months.iter().rev() {
            let name = month.format("%Y-%B").to_string();
            index += &format!("<A href=\"{name}/thread.html\"></a><A href=\"{name}.txt.gz\"></a>");
            let is_latest = months.keys().last() == Some(month);
            let packed = &mails[..mails.len() - usize::from(is_latest)];
            match below_index.strip_prefix(&name) {
                Some(".txt") => return static_file(request, mails.concat()),
                Some(".txt.gz") => return static_file(request, gzip(packed.concat())),
                Some(_) => return answer(200, "", "<HTML><a href=\"date.html#1\">[ date ]</a>"),
                None => {}
            }
        }
        let host = request.header("host").unwrap();
        let listinfo = format!("<HTML><a href=\"http://{host}/pipermail/lamp/\">Archives</a>");
        match request.path.as_str() {
            "/pipermail/lamp" => answer(301, "Location: /pipermail/lamp/\r\n", ""),
            "/pipermail/lamp/" => answer(200, "", index),
            "/mailman/listinfo/lamp" => answer(200, "", listinfo),
            "/pipermail/lamp.mbox/lamp.mbox" if raw == RawMbox::Served => {
                let mails: Vec<_> = months.into_values().flatten().collect();
                static_file(request, mails.concat())
            }
            "/pipermail/lamp.mbox/lamp.mbox" => answer(403, "", "<h1>Forbidden</h1>"),
            _ => answer(404, "", "<h1>Not Found</h1>"),
        }
    }

    /// At `/list.html?lamp@example.org`.
    pub fn in_pony_mail(&self, pony: Pony) -> Server {
        let list = self.clone();
        Server::start(move |request| list.answer_as_pony_mail(request, pony))
    }

    fn answer_as_pony_mail(&self, request: &Request, pony: Pony) -> Vec<u8> {
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let query: BTreeMap<_, _> = query.split('&').filter_map(|a| a.split_once('=')).collect();
        let mut months = BTreeMap::new();
        if let Some(&("lamp" | "lamp@example.org")) = query.get("list") {
            for (month, mails) in self.months() {
                months.insert(month.format("%Y-%m").to_string(), mails);
            }
        }
        match path {
            "/api/stats.lua" => {
                let counts = months.iter().map(|(month, mails)| (month, mails.len()));
                let counts: BTreeMap<_, _> = counts.collect();
                // These are the years that each gives for a list that it does not have.
                let stats = match pony {
                    Pony::First => {
                        json!({"firstYear": Utc::now().year(), "monthly_emails": counts})
                    }
                    Pony::Foal => json!({"firstYear": 1970, "active_months": counts}),
                };
                answer(200, "", stats.to_string())
            }
            "/api/mbox.lua" => {
                let mails = months.remove(query["date"]).unwrap_or_default();
                answer(200, "", mails.concat())
            }
            "/api/email.lua" => answer(200, "", r#"{"list_raw": "<lamp.example.org>"}"#),
            _ => answer(
                200,
                "",
                "<!DOCTYPE html><script src=js/ponymail.js></script>",
            ),
        }
    }
}
