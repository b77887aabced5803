// SPDX-License-Identifier: GPL-2.0-only
/* Splits a side's server settings, and refuses those that are spinctl's to make. */
#include "core/base/text.h"
#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/pg/settings.h"

#define BLANKS " \t\r\n"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

/* With these a server could be reached by others, or leave something behind. */
static const char *const reserved[] = {
	"listen_addresses",	   "port",
	"unix_socket_directories", "unix_socket_permissions",
	"data_directory",	   "config_file",
	"external_pid_file",	   "dynamic_shared_memory_type",
	"logging_collector",	   "restart_after_crash",
};

/* Up to the first blank outside quotes, and without them.  NULL if one is left open. */
static const char *read_value(const char *at, struct sm_text *value)
{
	char quote = 0;

	for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
		if (quote ? *at == quote : *at == '\'' || *at == '"')
			quote = (char)(quote ? 0 : *at);
		else
			sm_text_append(value, at, 1);
	}
	return quote ? NULL : at;
}

static int add(struct settings *settings, const char *name, const char *value)
{
	/* The engine's host is started by a library too. */
	bool preloads = sm_same_name(name, "shared_preload_libraries");
	size_t i;

	for (i = 0; i < ARRAY_SIZE(reserved); i++)
		if (sm_same_name(name, reserved[i]))
			return bad_input(
				"--setting %s: spinctl sets this itself, to keep the server private and to leave nothing behind",
				name);
	if (preloads && !*value)
		return EXIT_OK;
	settings->items = room_for_one(settings->items, settings->count, sizeof(char *));
	settings->items[settings->count++] =
		xasprintf("%s=%s%s", name, preloads ? "spinmod," : "", value);
	return EXIT_OK;
}

int settings_parse(struct settings *settings, const char *text)
{
	const char *at = text ?: "";
	int ret = EXIT_OK;

	while (!ret && at && *(at += strspn(at, BLANKS))) {
		int letters = (int)strspn(at, NAME_LETTERS);
		char *name = xasprintf("%.*s", letters, at);
		struct sm_text value = { 0 };

		/* Blanks round the sign are as postgresql.conf has them. */
		at += letters;
		at += strspn(at, BLANKS);
		at = letters && *at == '=' ? read_value(at + 1 + strspn(at + 1, BLANKS), &value) :
					     NULL;
		if (at)
			ret = add(settings, name, sm_text_str(&value));
		else
			ret = bad_input(
				"--setting '%s': allowed: NAME=VALUE, with blanks between settings and quotes round a value that has blanks",
				sm_excerpt(text).s);
		sm_text_free(&value);
		free(name);
	}
	return ret;
}

void settings_free(struct settings *settings)
{
	while (settings->count)
		free(settings->items[--settings->count]);
	free(settings->items);
}
