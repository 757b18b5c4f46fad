//! The site as a reader meets it, in Chromium.

use std::fs;

use serde_json::json;

use super::chromium::Chromium;
use super::queue::THREE_SERIES;
use super::server::{EACH_KIND_OF_PAGE, MARKUP, Site};
use crate::support::script::mails;
use crate::support::{files_under, tools};

const PHONE: u64 = 360;
const DESKTOP: u64 = 1280;

/// `None` if the test is skipped.
fn demo_in_browser(width: u64) -> Option<(Site, Chromium)> {
    if !tools::available(&[tools::CHROMIUM]) {
        return None;
    }
    let site = Site::demo();
    let mut browser = Chromium::start(&site);
    browser.set_width(width);
    Some((site, browser))
}

#[test]
fn a_reader_searches_filters_and_downloads_a_patch_by_keyboard() {
    let Some((site, mut browser)) = demo_in_browser(DESKTOP) else {
        return;
    };
    browser.open("/");
    browser.submit("input[name=q]", "changed:is_night");
    assert_eq!(
        browser.texts(".hits h2"),
        ["Revert r42.", "Halve the blast at night."]
    );
    assert_eq!(browser.texts(".hits mark"), ["is_night"; 2]);

    browser.follow("aside a[href*=chen i]");
    assert_eq!(browser.texts(".hits h2"), ["Halve the blast at night."]);
    browser.follow(".hits h2 a");
    assert_eq!(browser.texts(".files a"), ["trunk/src/horn.c"]);

    browser.download("a[href*='/patch/']");
    let downloads = files_under(&site.sandbox.path("downloads"));
    let patch = site.sandbox.run_line("show r42 --format=patch").ok().bytes;
    assert_eq!(fs::read(&downloads[0]).unwrap(), patch);

    browser.open("/");
    browser.follow(".chart a[title^='2009']");
    assert_eq!(browser.texts("h1"), ["3 records"]);
}

#[test]
fn the_order_outlasts_a_search_a_filter_and_its_removal() {
    let Some((_site, mut browser)) = demo_in_browser(DESKTOP) else {
        return;
    };
    browser.open("/");
    browser.follow(".switch a[href*=oldest]");
    browser.submit("input[name=q]", "horn");
    let all = browser.texts(".hits h2");
    assert_eq!(all[0], "Add the fog horn.");

    browser.follow("aside a[href*=Chen]");
    assert_eq!(
        browser.texts(".chips code"),
        ["horn", "person:\"Chen Wei\""]
    );
    assert_eq!(browser.texts(".switch [aria-current]"), ["oldest"]);
    browser.follow(".chips a[aria-label*=Chen]");
    assert_eq!(browser.texts(".hits h2"), all);
}

#[test]
fn on_a_phone_the_filters_are_on_the_first_screen_and_a_few_tabs_away() {
    let Some((_site, mut browser)) = demo_in_browser(PHONE) else {
        return;
    };
    for path in ["/", "/?q=period"] {
        browser.open(path);
        assert!(browser.tab_to("aside summary") <= 15, "{path}");
        assert_eq!(browser.evaluate("scrollY"), 0, "{path}");
        browser.press_enter();
        assert_eq!(browser.tab_to("aside a[data-count]"), 1, "{path}");
        // The chart is the first filter, with a row for each period and its number.
        let row = browser.evaluate("document.activeElement.innerText.split(/\\s+/)");
        assert!(row[0] == "2004" && row[1] != "", "{row}");
    }
    for path in ["/r/r42", "/r/r42?view=split", "/file?path=horn.c&at=r42"] {
        browser.open(path);
        browser.tab_to("a.number");
        browser.press_enter();
        assert_eq!(browser.texts(".number:target").len(), 1, "{path}");
    }
}

#[test]
fn a_maintainer_goes_from_the_queue_to_a_download_by_keyboard_on_a_phone() {
    if !tools::available(&[tools::CHROMIUM]) {
        return;
    }
    let site = Site::with_mail(mails(THREE_SERIES));
    let mut browser = Chromium::start(&site);
    browser.set_width(PHONE);
    browser.open("/");
    browser.follow("header a[href$=queue]");
    assert_eq!(browser.texts(".queue td > .state:only-child")[0], "author");
    browser.follow(".switch a[href*=reviewers]");
    browser.submit(".narrowing input", "path:src/");
    assert_eq!(
        browser.texts(".switch [aria-current]"),
        ["newest", "reviewers"]
    );
    assert_eq!(browser.texts(".queue th > a"), ["Series on the lamp"]);

    browser.follow(".queue th > a");
    browser.download("a[href*='/patches/']");
    let downloads = files_under(&site.sandbox.path("downloads"));
    let printed = site
        .sandbox
        .run_line("series a0@example.org --format=patch");
    assert_eq!(fs::read(&downloads[0]).unwrap(), printed.ok().bytes);
}

#[test]
fn a_comment_is_drawn_right_below_its_line_in_both_layouts() {
    const GAP: &str = "(() => {
        const line = [...document.querySelectorAll('.added')].find(e => e.innerText.includes(', 40)'));
        const comment = document.querySelector(':target').getBoundingClientRect();
        return comment.top > 0 && comment.top < innerHeight && comment.top - line.getBoundingClientRect().bottom;
    })()";
    let Some((_site, mut browser)) = demo_in_browser(PHONE) else {
        return;
    };
    for view in ["unified", "split"] {
        browser.open(&format!("/r/dim.2@example.org?view={view}"));
        browser.tab_to(".comments a");
        browser.press_enter();
        let gap = browser.evaluate(GAP);
        assert!(
            (0.0..16.0).contains(&gap.as_f64().unwrap()),
            "{view}: {gap}"
        );
    }
}

#[test]
fn each_depth_of_a_deep_thread_stands_further_in_on_a_phone_too() {
    if !tools::available(&[tools::CHROMIUM]) {
        return;
    }
    let mut script = String::from("0 - ada Fog\n");
    for depth in 1..40 {
        script += &format!("{depth} {} bo Re: Fog | It is thick.\n", depth - 1);
    }
    let site = Site::with_mail(mails(&script));
    let mut browser = Chromium::start(&site);
    for width in [PHONE, DESKTOP] {
        browser.set_width(width);
        browser.open("/thread/0@example.org");
        let edges =
            "[...document.querySelectorAll('article')].map(e => e.getBoundingClientRect().left)";
        let edges: Vec<f64> = serde_json::from_value(browser.evaluate(edges)).unwrap();
        assert!(edges.is_sorted_by(|a, b| a + 2.0 < *b), "{edges:?}");
        assert!(edges[39] < width as f64 * 0.4, "{edges:?}");
    }
}

#[test]
fn after_back_the_box_has_the_query_of_its_page_and_a_hint_has_its_case() {
    let Some((_site, mut browser)) = demo_in_browser(DESKTOP) else {
        return;
    };
    browser.open("/?q=horn");
    browser.submit("input[name=q]", "zebra ");
    assert_eq!(
        browser.evaluate("document.querySelectorAll('.notice p')[1].innerText"),
        "Hint: zebra matches nothing."
    );
    browser.go_back();
    assert_eq!(browser.evaluate("location.search"), "?q=horn");
    assert_eq!(
        browser.evaluate("document.querySelector('input').value"),
        "horn"
    );
}

#[test]
fn markup_stays_text_and_every_page_fits_a_phone_in_light_and_dark() {
    let Some((site, mut browser)) = demo_in_browser(PHONE) else {
        return;
    };
    browser.open("/r/1@example.org");
    assert_eq!(browser.texts("h1"), [format!("markup {MARKUP}")]);
    assert!(browser.texts("script, img, b, i").is_empty());

    for path in EACH_KIND_OF_PAGE {
        // An error page would fit too.
        assert_eq!(
            site.get(path).status() == 200,
            !path.contains('('),
            "{path}"
        );
        browser.open(path);
        let width = browser.evaluate("document.documentElement.scrollWidth");
        assert!(width.as_u64().unwrap() <= PHONE, "{path} is {width} wide");
    }
    let colours = ["light", "dark"].map(|scheme| {
        browser.prefer_colours(scheme);
        browser.evaluate("getComputedStyle(document.body).color")
    });
    assert_ne!(colours[0], colours[1]);
}

#[test]
fn on_every_page_tab_visits_each_control_in_sight() {
    const CONTROLS: &str = "[...document.querySelectorAll('a[href], input, button, select, summary, [tabindex]')]\
        .filter(control => control.tabIndex == 0 && control.checkVisibility())";
    const NOTE_THOSE_SEEN: &str = "seen = new Set(); note = () => {
        const control = document.activeElement, box = control.getBoundingClientRect();
        const is_on_screen = box.width > 1 && box.bottom > 0 && box.top < innerHeight;
        if (is_on_screen && getComputedStyle(control).outlineStyle != 'none') seen.add(control);
    }; 0";
    let Some((_site, mut browser)) = demo_in_browser(PHONE) else {
        return;
    };
    for path in EACH_KIND_OF_PAGE {
        browser.open(path);
        browser.evaluate(NOTE_THOSE_SEEN);
        let controls = browser.evaluate(&format!("{CONTROLS}.length"));
        assert!(controls.as_u64() >= Some(5), "{path}");
        for _ in 0..controls.as_u64().unwrap() {
            browser.press_tab();
            browser.evaluate("note()");
        }
        let unseen = format!("{CONTROLS}.filter(own => !seen.has(own)).map(own => own.outerHTML)");
        assert_eq!(browser.evaluate(&unseen), json!([]), "{path}");
    }
}

#[test]
fn axe_finds_no_fault_on_any_kind_of_page() {
    const FAULTS: &str = "axe.run().then(result => result.violations.map(
        fault => `${fault.id}: ${fault.nodes[0].html} ${fault.nodes[0].failureSummary}`))";
    if !tools::available(&[tools::CHROMIUM, tools::AXE]) {
        return;
    }
    let site = Site::demo();
    let axe = site.sandbox.shell(tools::PRINT_AXE).ok().out;
    let mut browser = Chromium::start(&site);
    let mut faults = Vec::new();
    for path in EACH_KIND_OF_PAGE {
        browser.open(path);
        browser.evaluate(&axe);
        for (width, scheme) in [(PHONE, "dark"), (DESKTOP, "light")] {
            browser.set_width(width);
            browser.prefer_colours(scheme);
            for fault in browser.evaluate(FAULTS).as_array().unwrap() {
                faults.push(format!("{path}, {scheme}: {fault}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    browser.evaluate("document.querySelector('button').textContent = ''");
    assert!(browser.evaluate(FAULTS).to_string().contains("button-name"));
}
