//! A page's text, links and anchors, as an HTML tokenizer reads them.

use std::collections::HashSet;

use html5gum::{Token, Tokenizer};

#[derive(Default)]
pub struct Page {
    pub text: String,
    pub links: Vec<Link>,
    pub ids: HashSet<String>,
}

#[derive(Debug, Default)]
pub struct Link {
    pub href: String,
    pub text: String,
    /// The number of hits that it promises.
    pub count: Option<usize>,
}

impl Page {
    pub fn read(html: &str) -> Page {
        let mut page = Page::default();
        let mut open_link = None;
        for token in Tokenizer::new(html).flatten() {
            match token {
                Token::StartTag(tag) => {
                    let attribute = |name: &str| {
                        let value = tag.attributes.get(name.as_bytes())?;
                        Some(String::from_utf8_lossy(value).into_owned())
                    };
                    if let Some(id) = attribute("id") {
                        assert!(page.ids.insert(id.clone()), "the id {id} is there twice");
                    }
                    if tag.name.as_slice() == b"a" {
                        open_link = Some(Link {
                            href: attribute("href").unwrap(),
                            text: String::new(),
                            count: attribute("data-count").map(|count| count.parse().unwrap()),
                        });
                    }
                }
                Token::EndTag(tag) if tag.name.as_slice() == b"a" => {
                    page.links.extend(open_link.take())
                }
                Token::String(text) => {
                    let text = String::from_utf8_lossy(&text);
                    page.text += &text;
                    if let Some(link) = &mut open_link {
                        link.text += &text;
                    }
                }
                _ => {}
            }
        }
        page
    }

    /// The first link that has this in its text.
    #[track_caller]
    pub fn link(&self, text: &str) -> &Link {
        let found = self.links.iter().find(|link| link.text.contains(text));
        found.unwrap_or_else(|| panic!("no link has {text}: {}", self.text))
    }

    pub fn has_link(&self, text: &str) -> bool {
        self.links.iter().any(|link| link.text.contains(text))
    }
}

impl Link {
    /// Empty for a link within its page.
    pub fn path(&self) -> &str {
        self.href.split('#').next().unwrap()
    }

    pub fn anchor(&self) -> Option<&str> {
        Some(self.href.split_once('#')?.1)
    }

    /// The value of `q`.
    pub fn query(&self) -> Option<String> {
        let (_, parameters) = self.path().split_once('?')?;
        let mut pairs = url::form_urlencoded::parse(parameters.as_bytes());
        Some(pairs.find(|(name, _)| name == "q")?.1.into())
    }
}

pub fn search_for(query: &str) -> String {
    let encoded: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
    format!("/?q={encoded}")
}
