//! A page that fails leads on to one that does not.

use super::page::Page;
use super::server::Site;
use crate::support::in_repository;
use crate::support::mail::on_list;

#[test]
fn an_error_page_leads_to_what_is_near() {
    let site = Site::demo();
    for (path, link, found) in [
        ("/nowhere", "What the archive holds", "in this archive"),
        ("/r/horn", "Search for horn", "Add the fog horn."),
        ("/series/r42", "The record r42", "Halve the blast"),
        ("/r/r42?view=wide", "without its options", "Halve the blast"),
        (
            "/?q=horn&offset=500",
            "without its options",
            "Add the fog horn.",
        ),
        (
            "/file?path=horn.c&at=r9999",
            "History of horn.c",
            "Halve the blast",
        ),
        (
            "/log?path=lib/horn.c",
            "any path with horn.c",
            "Add the fog horn.",
        ),
        (
            "/person?name=gaard",
            "Anyone whose name",
            "Add the fog horn.",
        ),
    ] {
        let response = site.get(path);
        assert!(response.status().is_client_error(), "{path}");
        let next = site.follow(Page::read(response.body()).link(link));
        assert!(next.text.contains(found), "{path}: {}", next.text);
    }
}

#[test]
fn a_choice_among_revisions_names_their_lists_and_keeps_the_page() {
    let notices = std::fs::read_to_string(in_repository("data/demo/2009-subversion.mbox")).unwrap();
    let second_notice = notices
        .split("\nFrom ")
        .find(|mail| mail.contains("Halve the blast"));
    let other = format!("From {}\n", second_notice.unwrap())
        .replace("List-Id:", "X-Old-List-Id:")
        .replace("Message-ID: <", "Message-ID: <buoy.")
        .replace("Halve the blast", "Ring the bell")
        .replace("is_night", "is_foggy");
    let site = Site::with_mail(notices.clone() + &on_list("buoy-commits", &other));
    for (path, found) in [
        ("/blame?path=horn.c&at=r42", "horn.c at r42"),
        ("/thread/r42", "1 mail"),
    ] {
        let response = site.get(path);
        assert_eq!(response.status(), 300, "{path}");
        let choice = Page::read(response.body());
        assert!(choice.text.contains("buoy"), "{}", choice.text);
        let next = site.follow(choice.link("Ring the bell"));
        assert!(next.text.contains(found), "{path}: {}", next.text);
    }
}
