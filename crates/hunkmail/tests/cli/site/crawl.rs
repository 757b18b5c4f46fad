//! Every link of the demo's site leads somewhere.

use std::collections::{HashMap, HashSet};

use super::page::Page;
use super::server::{EACH_KIND_OF_PAGE, Site};

#[test]
fn no_link_and_no_anchor_is_dead() {
    let site = Site::demo();
    let mut to_visit: Vec<String> = EACH_KIND_OF_PAGE.map(String::from).into();
    let mut queued: HashSet<String> = to_visit.iter().cloned().collect();
    let mut anchors_of: HashMap<String, HashSet<String>> = HashMap::new();
    while let Some(path) = to_visit.pop() {
        let page = Page::read(site.get(&path).body());
        anchors_of.insert(String::new(), page.ids);
        for link in page.links {
            if link.href.starts_with("http") {
                continue;
            }
            let target = link.path();
            if !anchors_of.contains_key(target) {
                let response = site.get(target);
                assert_eq!(
                    response.status(),
                    200,
                    "{target} on {path}: {}",
                    response.body()
                );
                let is_page = response.body().starts_with("<!doctype html>");
                let markup = if is_page { response.body() } else { "" };
                anchors_of.insert(target.into(), Page::read(markup).ids);
                // Filters combine without end, so only the first pages' queries are followed.
                if is_page && link.query().is_none() && queued.insert(target.into()) {
                    to_visit.push(target.into());
                }
            }
            if let Some(anchor) = link.anchor() {
                assert!(
                    anchors_of[target].contains(anchor),
                    "{} on {path}",
                    link.href
                );
            }
        }
    }
    for route in
        "/r/ /thread/ /series/ /compare/ /log? /file? /blame? /person? /patches/ /queue".split(' ')
    {
        let reached = anchors_of.keys().filter(|path| path.starts_with(route));
        assert!(reached.count() > 0, "no link leads to {route}");
    }
}
