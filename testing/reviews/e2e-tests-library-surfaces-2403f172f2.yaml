# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/library/surfaces.spec.ts
line: 90
title: console-web's messages, tool calls and turn are read, and its lack of events is said
sourceHash: 2b7e59cb3b5cc93aa9ac3f41afed1ec584d84f4511bfc8a776a78999d332fc13

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: What the page object reads from a fixed page, and the annotation for the check that it cannot take.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Taking a thread's title for its status, or passing over toShowEvents without saying so.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own browser context, whose requests are answered by the test. Playwright closes it.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
