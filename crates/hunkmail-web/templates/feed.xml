<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ frame.feed(frame.q) }}</id>
  <title type="text">hunkmail: {{ query }}</title>
  <updated>{{ self.updated(entries.first()) }}</updated>
  <link rel="self" href="{{ frame.feed(frame.q) }}"/>
  <link rel="alternate" href="{{ frame.search(frame.q) }}"/>
  {%- for entry in entries %}
  <entry>
    <id>urn:hunkmail:{{ entry.id }}</id>
    <title type="text">{{ label::title(entry.record) }}</title>
    <author><name>{{ label::author(entry.record) }}</name></author>
    <updated>{{ self.updated(Some(entry)) }}</updated>
    <link rel="alternate" href="{{ frame.record(entry.record) }}"/>
    <content type="text">{{ self.summary(entry.record) }}</content>
  </entry>
  {%- endfor %}
</feed>
