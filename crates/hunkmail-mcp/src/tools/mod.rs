//! The tools, a file for each. A tool has its command's name, the flags that bear on its JSON as
//! arguments, and a description for a model. The doc comments of its fields are read by that model too.

mod blame;
mod dig;
mod search;
mod series;
mod show;
mod stats;
mod thread;
mod tool;

pub use tool::{Call, ToolEntry};

pub static TOOLS: [ToolEntry; 7] = [
    ToolEntry::of::<search::SearchTool>(),
    ToolEntry::of::<show::ShowTool>(),
    ToolEntry::of::<thread::ThreadTool>(),
    ToolEntry::of::<series::SeriesTool>(),
    ToolEntry::of::<dig::DigTool>(),
    ToolEntry::of::<blame::BlameTool>(),
    ToolEntry::of::<stats::StatsTool>(),
];
