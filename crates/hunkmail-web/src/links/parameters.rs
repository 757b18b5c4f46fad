//! What follows the `?` of an address. A value is read when a page asks for it, so that a bad one
//! gets that page's way of failing.

use hunkmail_view::HitOrder;

use crate::failure::Failure;

#[derive(Clone, Default)]
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    /// Any text is a list of pairs, so this cannot fail.
    pub fn read(query: &str) -> Parameters {
        let pairs = url::form_urlencoded::parse(query.as_bytes());
        Parameters(pairs.into_owned().collect())
    }

    /// The last value of this name. An empty one, as a form sends it, is none.
    pub fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.0.iter().rfind(|(own, _)| own == name)?;
        if value.is_empty() {
            return None;
        }
        Some(value)
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    /// The names that have a value, in the order of the address.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let given = self.0.iter().filter(|(_, value)| !value.is_empty());
        given.map(|(name, _)| name.as_str())
    }

    pub fn required(&self, name: &str) -> Result<&str, Failure> {
        self.get(name)
            .ok_or_else(|| Failure::Parameter(format!("the address needs a value for {name}")))
    }

    pub fn number(&self, name: &str) -> Result<Option<usize>, Failure> {
        let Some(value) = self.get(name) else {
            return Ok(None);
        };
        match value.parse() {
            Ok(number) => Ok(Some(number)),
            Err(_) => Err(Failure::bad_value(name, value, "a whole number, 0 or more")),
        }
    }

    pub fn offset(&self) -> Result<usize, Failure> {
        Ok(self.number("offset")?.unwrap_or(0))
    }

    pub fn flag(&self, name: &str) -> Result<bool, Failure> {
        match self.text(name) {
            "" | "0" => Ok(false),
            "1" => Ok(true),
            value => Err(Failure::bad_value(name, value, "1 or 0")),
        }
    }

    pub fn order(&self) -> Result<HitOrder, Failure> {
        let Some(value) = self.get("sort") else {
            return Ok(HitOrder::default());
        };
        let named = HitOrder::named(value);
        named.ok_or_else(|| Failure::bad_value("sort", value, "newest, oldest or relevance"))
    }
}

/// The value of `sort` in a link, which leaves the default out.
pub fn sort_value(order: HitOrder) -> &'static str {
    if order == HitOrder::default() {
        return "";
    }
    order.name()
}
