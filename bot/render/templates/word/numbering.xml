<?xml version="1.0" encoding="UTF-8"?>
<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  <w:abstractNum w:abstractNumId="1">
    <w:multiLevelType w:val="hybridMultilevel"/>
    <w:lvl w:ilvl="0">
      <w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="•"/><w:pPr><w:ind w:left="400" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="1">
      <w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="–"/><w:pPr><w:ind w:left="800" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="2">
      <w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="•"/><w:pPr><w:ind w:left="1200" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="3">
      <w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="–"/><w:pPr><w:ind w:left="1600" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="4">
      <w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="•"/><w:pPr><w:ind w:left="2000" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="5">
      <w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="–"/><w:pPr><w:ind w:left="2400" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="6">
      <w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="•"/><w:pPr><w:ind w:left="2800" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="7">
      <w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="–"/><w:pPr><w:ind w:left="3200" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="8">
      <w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="•"/><w:pPr><w:ind w:left="3600" w:hanging="400"/></w:pPr>
    </w:lvl>
  </w:abstractNum>
  <w:abstractNum w:abstractNumId="2">
    <w:multiLevelType w:val="hybridMultilevel"/>
    <w:lvl w:ilvl="0">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/><w:pPr><w:ind w:left="400" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="1">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%2."/><w:pPr><w:ind w:left="800" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="2">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%3."/><w:pPr><w:ind w:left="1200" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="3">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%4."/><w:pPr><w:ind w:left="1600" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="4">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%5."/><w:pPr><w:ind w:left="2000" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="5">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%6."/><w:pPr><w:ind w:left="2400" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="6">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%7."/><w:pPr><w:ind w:left="2800" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="7">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%8."/><w:pPr><w:ind w:left="3200" w:hanging="400"/></w:pPr>
    </w:lvl>
    <w:lvl w:ilvl="8">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%9."/><w:pPr><w:ind w:left="3600" w:hanging="400"/></w:pPr>
    </w:lvl>
  </w:abstractNum>
  <w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>
</w:numbering>
