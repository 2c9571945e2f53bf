display_information:
  name: Footnote
  description: Research answers that you can check sentence by sentence.
features:
  bot_user:
    display_name: Footnote
    always_online: true
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  shortcuts:
    - name: Fact-check
      type: message
      callback_id: fact_check
      description: Check this message's claims against sources
oauth_config:
  scopes:
    bot:
      - app_mentions:read # hear a mention
      - channels:history # read the thread of a question, and hear of edits and deletions
      - groups:history # the same in private channels
      - mpim:history # the same in group messages
      - im:history # hear direct messages
      - chat:write # post the progress message and the report
      - files:read # read the files attached to a question or its thread
      - files:write # put a report's Word file in its thread, and show pictures of quoted pages
      - commands # offer the Fact-check shortcut
      - im:write # send a fact-check by direct message where the bot cannot post
      - users:read # name the author of a message that is quoted
      - reactions:write # answer "thanks" with a reaction
settings:
  event_subscriptions:
    bot_events:
      - app_mention
      - message.channels
      - message.groups
      - message.mpim
      - message.im
      - file_deleted
  interactivity:
    is_enabled: true # the buttons and the shortcut
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
