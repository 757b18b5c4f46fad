use serde_json::json;

use super::chromium::Chromium;
use super::{MARKUP, Site};
use crate::support::{files_under, tools};

#[test]
fn a_reader_searches_filters_and_downloads_a_patch_by_keyboard() {
    if !tools::installed(&["chromium"]) {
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
    let patch = std::fs::read(&files_under(&site.sandbox.path("downloads"))[0]).unwrap();
    assert_eq!(
        patch,
        site.sandbox
            .run(&["show", "r42", "--format=patch"])
            .ok()
            .bytes
    );

    browser.open(&site.origin);
    browser.follow(".chart a[title^='2009']");
    assert_eq!(browser.texts("h1"), ["3 records"]);
}

#[test]
fn markup_stays_text_and_every_page_fits_a_phone_in_light_and_dark() {
    if !tools::installed(&["chromium"]) {
        return;
    }
    let site = Site::start(&[]);
    let mut browser = Chromium::start(&site.sandbox);
    browser.open(&format!("{}/r/1@example.org", site.origin));
    assert_eq!(browser.texts("h1"), [format!("markup {MARKUP}")]);
    assert!(browser.texts("script, img, b, i").is_empty());

    browser.call(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false}),
    );
    for path in [
        "/",
        "/?q=markup",
        "/r/r41?view=split",
        "/r/dimv2.2@example.org",
        "/log?path=horn.c",
        "/syntax",
    ] {
        browser.open(&format!("{}{path}", site.origin));
        assert_eq!(
            browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{path}"
        );
    }
    let [light, dark] = ["light", "dark"].map(|scheme| {
        browser.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
        browser.evaluate("getComputedStyle(document.body).color")
    });
    assert_ne!(light, dark);
}
