//! The site as a reader meets it, in Chromium.

use std::fs;

use serde_json::{Value, json};

use super::chromium::Chromium;
use super::server::{MARKUP, Site};
use crate::support::{files_under, tools};

#[test]
fn a_reader_searches_filters_and_downloads_a_patch_by_keyboard() {
    if !tools::available(&[tools::CHROMIUM]) {
        return;
    }
    let site = Site::start(&[]);
    let mut browser = Chromium::start(&site.sandbox);
    browser.open(&site.origin);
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

    browser.open(&site.origin);
    browser.follow(".chart a[title^='2009']");
    assert_eq!(browser.texts("h1"), ["3 records"]);
}

fn text_colour(browser: &mut Chromium, scheme: &str) -> Value {
    let preference = json!({"name": "prefers-color-scheme", "value": scheme});
    browser.call(
        "Emulation.setEmulatedMedia",
        json!({"features": [preference]}),
    );
    browser.evaluate("getComputedStyle(document.body).color")
}

#[test]
fn markup_stays_text_and_every_page_fits_a_phone_in_light_and_dark() {
    if !tools::available(&[tools::CHROMIUM]) {
        return;
    }
    let site = Site::start(&[]);
    let mut browser = Chromium::start(&site.sandbox);
    browser.open(&format!("{}/r/1@example.org", site.origin));
    assert_eq!(browser.texts("h1"), [format!("markup {MARKUP}")]);
    assert!(browser.texts("script, img, b, i").is_empty());

    let phone = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    for path in [
        "/",
        "/?q=markup",
        "/r/r41?view=split",
        "/r/dimv2.2@example.org",
        "/log?path=horn.c",
        "/syntax",
    ] {
        // An error page would fit too.
        assert_eq!(site.get(path).status(), 200, "{path}");
        browser.open(&format!("{}{path}", site.origin));
        let width = browser.evaluate("document.documentElement.scrollWidth");
        assert!(width.as_u64().unwrap() <= 360, "{path} is {width} wide");
    }
    let light = text_colour(&mut browser, "light");
    let dark = text_colour(&mut browser, "dark");
    assert_ne!(light, dark);
}
