<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ own_url }}</id>
  <title type="text">hunkmail: {{ title }}</title>
  <updated>{{ self.updated() }}</updated>
  <link rel="self" href="{{ own_url }}"/>
  <link rel="alternate" href="{{ page_url }}"/>
  {%- for entry in entries %}
  <entry>
    <id>urn:hunkmail:{{ entry.name }}</id>
    <title type="text">{{ entry.title }}</title>
    <author><name>{{ entry.author }}</name></author>
    <updated>{{ self::in_utc(entry.updated.timestamp()) }}</updated>
    <link rel="alternate" href="{{ entry.url }}"/>
    <content type="text">{{ entry.text }}</content>
  </entry>
  {%- endfor %}
</feed>
