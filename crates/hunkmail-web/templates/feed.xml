<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ frame.feed() }}</id>
  <title type="text">hunkmail: {{ query }}</title>
  <updated>{{ self.updated(records.first()) }}</updated>
  <link rel="self" href="{{ frame.feed() }}"/>
  <link rel="alternate" href="{{ frame.search(frame.q) }}"/>
  {%- for record in records %}
  <entry>
    <id>urn:hunkmail:{{ record.id }}</id>
    <title type="text">{{ label::title(record) }}</title>
    <author><name>{{ label::author(record) }}</name></author>
    <updated>{{ self.updated(Some(record)) }}</updated>
    <link rel="alternate" href="{{ frame.record(record) }}"/>
    <content type="text">{{ self.summary(record) }}</content>
  </entry>
  {%- endfor %}
</feed>
