"""An event of several phases is several events, which add up or send their leaders on."""
