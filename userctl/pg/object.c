// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hashes each symbol's bytes and relocations.  A relocation counts as the name
 * of what it points to; where the compiler made that name up, as for a string,
 * a jump table or a static local variable, it counts as the contents.
 */
#include <byteswap.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userctl/base/memory.h"
#include "userctl/pg/object.h"

/* A table of tables of strings is three deep.  One that points to itself has no end. */
#define MAX_DEPTH 5

struct symbol {
	const char *name;
	struct section *section; /* NULL if it is defined elsewhere */
	u64 value, size;
	unsigned char type;
	bool local, common;
};

struct relocation {
	u64 offset;
	u32 type;
	const struct symbol *symbol;
	int64_t addend;
};

struct section {
	const char *bytes; /* NULL if all are zero */
	u64 size, flags, align, entry_size;
	struct relocation *relocations; /* by offset */
	size_t nr_relocations;
	const struct symbol **named; /* its functions and variables */
	size_t nr_named;
	u64 *starts; /* where relocations point into it: the bounds of what has no name */
	size_t nr_starts;
};

struct object {
	const char *bytes, *file;
	size_t size;
	bool swapped;
	u32 machine;
	struct section *sections;
	size_t nr_sections;
	struct symbol *symbols;
	size_t nr_symbols;
};

/* A field of the file, which a cross compiler may have written in the other byte order. */
#define FIELD(object, field) \
	((object)->swapped ? bswap_64((u64)(field)) >> (64 - 8 * sizeof(field)) : (u64)(field))

static u64 mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15;
	return (hash ^ hash >> 29) + 1;
}

static u64 mix_bytes(u64 hash, const char *bytes, size_t len)
{
	size_t i;

	for (i = 0; i < len; i += sizeof(u64)) {
		u64 word = 0;

		memcpy(&word, bytes + i, len - i < sizeof(word) ? len - i : sizeof(word));
		hash = mix(hash, word);
	}
	return mix(hash, len);
}

static u64 mix_name(u64 hash, const char *name)
{
	return mix_bytes(hash, name, strcspn(name, "."));
}

static bool is_named(const struct symbol *symbol)
{
	return symbol->type == STT_FUNC || symbol->type == STT_OBJECT || symbol->type == STT_TLS ||
	       (symbol->section && !symbol->local);
}

static bool is_code(const struct symbol *symbol)
{
	return symbol->section && symbol->section->flags & SHF_EXECINSTR;
}

/* As __func__.3 and CSWTCH.12 are: part of whoever uses it. */
static bool is_private(const struct symbol *symbol)
{
	return symbol->section && symbol->local && !is_code(symbol) && strchr(symbol->name, '.');
}

static u64 key_of(const struct object *object, const struct symbol *symbol)
{
	return mix_name(symbol->local ? mix_bytes(0, object->file, strlen(object->file)) : 0,
			symbol->name);
}

/* Where in its symbol's section it points.  x86 counts from the end of the instruction. */
static u64 target_of(const struct object *object, const struct section *from,
		     const struct relocation *relocation)
{
	bool from_end = object->machine == EM_X86_64 && from->flags & SHF_EXECINSTR &&
			(relocation->type == R_X86_64_PC32 || relocation->type == R_X86_64_PLT32);

	if (relocation->symbol->type != STT_SECTION)
		return relocation->symbol->value;
	return relocation->addend + (from_end ? 4 : 0);
}

static const struct symbol *symbol_at(const struct section *section, u64 offset)
{
	size_t i;

	/* An index may be folded into the address, which then lies outside. */
	if (section->nr_named == 1 && section->named[0]->size == section->size)
		return section->named[0];
	for (i = 0; i < section->nr_named; i++)
		if (offset - section->named[i]->value < section->named[i]->size)
			return section->named[i];
	return NULL;
}

static u64 unnamed_size(const struct section *section, u64 start)
{
	u64 end = section->size;
	size_t i;

	if (start >= end)
		return 0;
	if (section->flags & SHF_STRINGS && section->entry_size == 1 && section->bytes)
		return strnlen(section->bytes + start, end - start);
	if ((section->flags & (SHF_MERGE | SHF_STRINGS)) == SHF_MERGE)
		return section->entry_size;
	for (i = 0; i < section->nr_starts; i++)
		if (section->starts[i] > start && section->starts[i] < end)
			end = section->starts[i];
	return end - start;
}

static u64 hash_range(const struct object *object, const struct section *section, u64 start,
		      u64 size, int depth, struct definition *user);

static u64 hash_target(const struct object *object, const struct section *from,
		       const struct relocation *relocation, int depth, struct definition *user)
{
	const struct symbol *symbol = relocation->symbol;
	const struct section *section = symbol->section;
	u64 hash = symbol->type == STT_SECTION ? 0 : relocation->addend;

	if (section && !is_named(symbol)) {
		u64 target = target_of(object, from, relocation);

		symbol = symbol_at(section, target);
		if (!symbol)
			return mix(hash,
				   hash_range(object, section, target,
					      unnamed_size(section, target), depth + 1, user));
		hash = mix(hash, target - symbol->value);
	}
	if (is_private(symbol))
		return mix(mix(hash, symbol->size), hash_range(object, section, symbol->value,
							       symbol->size, depth + 1, user));
	if (!is_code(symbol)) {
		user->uses = room_for_one(user->uses, user->nr_uses, sizeof(*user->uses));
		user->uses[user->nr_uses++] = key_of(object, symbol);
	}
	return mix_name(hash, symbol->name);
}

static size_t first_relocation(const struct section *section, u64 offset)
{
	size_t low = 0, high = section->nr_relocations;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (section->relocations[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static u64 hash_range(const struct object *object, const struct section *section, u64 start,
		      u64 size, int depth, struct definition *user)
{
	u64 hash = 0, used = section->bytes ? size : 0;
	size_t i;

	if (depth > MAX_DEPTH || start > section->size || size > section->size - start)
		return 0;
	/* Zeros at the end may be padding for whatever comes next. */
	while (used && !section->bytes[start + used - 1])
		used--;
	if (used)
		hash = mix_bytes(hash, section->bytes + start, used);
	for (i = first_relocation(section, start); i < section->nr_relocations; i++) {
		const struct relocation *relocation = &section->relocations[i];

		if (relocation->offset - start >= size)
			break;
		hash += mix(mix(relocation->offset - start, relocation->type),
			    hash_target(object, section, relocation, depth, user));
	}
	return hash;
}

static const void *contents(const struct object *object, const Elf64_Shdr *header)
{
	u64 offset = FIELD(object, header->sh_offset);

	if (FIELD(object, header->sh_type) == SHT_NOBITS || offset > object->size ||
	    FIELD(object, header->sh_size) > object->size - offset)
		return NULL;
	return object->bytes + offset;
}

static void read_symbols(struct object *object, const struct section *table,
			 const struct section *names)
{
	const Elf64_Sym *raw = (const Elf64_Sym *)table->bytes;
	size_t i;

	object->nr_symbols = table->size / sizeof(*raw);
	object->symbols = xcalloc(object->nr_symbols + 1, sizeof(*object->symbols));
	for (i = 0; i < object->nr_symbols; i++) {
		struct symbol *symbol = &object->symbols[i];
		u64 index = FIELD(object, raw[i].st_shndx), name = FIELD(object, raw[i].st_name);
		struct section *section;

		symbol->name = name < names->size ? names->bytes + name : "";
		symbol->value = FIELD(object, raw[i].st_value);
		symbol->size = FIELD(object, raw[i].st_size);
		symbol->type = ELF64_ST_TYPE(raw[i].st_info);
		symbol->local = ELF64_ST_BIND(raw[i].st_info) == STB_LOCAL;
		symbol->common = index == SHN_COMMON;
		if (!index || index >= object->nr_sections)
			continue;
		section = symbol->section = &object->sections[index];
		if (!is_named(symbol))
			continue;
		/* Assembly need not say how long a function is. */
		if (!symbol->size && is_code(symbol))
			symbol->size = section->size - symbol->value;
		section->named = room_for_one(section->named, section->nr_named, sizeof(void *));
		section->named[section->nr_named++] = symbol;
	}
}

static int by_offset(const void *a, const void *b)
{
	const struct relocation *x = a, *y = b;

	return (x->offset > y->offset) - (x->offset < y->offset);
}

static void read_relocations(struct object *object, const struct section *table,
			     struct section *section)
{
	const Elf64_Rela *raw = (const Elf64_Rela *)table->bytes;
	size_t count = table->size / sizeof(*raw), i;

	section->relocations = xcalloc(count + 1, sizeof(*section->relocations));
	section->nr_relocations = count;
	for (i = 0; i < count; i++) {
		struct relocation *relocation = &section->relocations[i];
		u64 info = FIELD(object, raw[i].r_info), index = ELF64_R_SYM(info);
		struct section *to;

		relocation->offset = FIELD(object, raw[i].r_offset);
		relocation->addend = (int64_t)FIELD(object, raw[i].r_addend);
		relocation->type = ELF64_R_TYPE(info);
		relocation->symbol = &object->symbols[index < object->nr_symbols ? index : 0];
		to = relocation->symbol->section;
		if (!to || to->flags & (SHF_EXECINSTR | SHF_MERGE))
			continue;
		to->starts = room_for_one(to->starts, to->nr_starts, sizeof(*to->starts));
		to->starts[to->nr_starts++] = target_of(object, section, relocation);
	}
	qsort(section->relocations, count, sizeof(*section->relocations), by_offset);
}

/* False unless it is a 64-bit ELF object with symbols. */
static bool read_sections(struct object *object)
{
	const Elf64_Ehdr *file = (const Elf64_Ehdr *)object->bytes;
	const Elf64_Shdr *headers;
	u64 offset, count, i;

	if (object->size < sizeof(*file) || memcmp(file->e_ident, ELFMAG, SELFMAG) != 0 ||
	    file->e_ident[EI_CLASS] != ELFCLASS64)
		return false;
	object->swapped = (file->e_ident[EI_DATA] == ELFDATA2MSB) != (BYTE_ORDER == BIG_ENDIAN);
	object->machine = FIELD(object, file->e_machine);
	offset = FIELD(object, file->e_shoff);
	count = FIELD(object, file->e_shnum);
	if (offset > object->size || count > (object->size - offset) / sizeof(*headers))
		return false;
	headers = (const Elf64_Shdr *)(object->bytes + offset);
	object->sections = xcalloc(count + 1, sizeof(*object->sections));
	object->nr_sections = count;
	for (i = 0; i < count; i++)
		object->sections[i] = (struct section){
			.bytes = contents(object, &headers[i]),
			.size = FIELD(object, headers[i].sh_size),
			.flags = FIELD(object, headers[i].sh_flags),
			.align = FIELD(object, headers[i].sh_addralign),
			.entry_size = FIELD(object, headers[i].sh_entsize),
		};
	for (i = 0; i < count && !object->symbols; i++) {
		u64 names = FIELD(object, headers[i].sh_link);

		if (FIELD(object, headers[i].sh_type) == SHT_SYMTAB && object->sections[i].bytes &&
		    names < count && object->sections[names].bytes)
			read_symbols(object, &object->sections[i], &object->sections[names]);
	}
	for (i = 0; i < count && object->nr_symbols; i++) {
		u64 of = FIELD(object, headers[i].sh_info);

		if (FIELD(object, headers[i].sh_type) == SHT_RELA && object->sections[i].bytes &&
		    of < count && object->sections[of].flags & SHF_ALLOC &&
		    !object->sections[of].relocations)
			read_relocations(object, &object->sections[i], &object->sections[of]);
	}
	return object->nr_symbols;
}

static struct definition *define(struct definitions *definitions, const char *name,
				 const char *file)
{
	struct definition *definition;

	definitions->all = room_for_one(definitions->all, definitions->count, sizeof(*definition));
	definition = &definitions->all[definitions->count++];
	*definition = (struct definition){
		.name = xasprintf("%.*s", (int)strcspn(name, "."), name),
		.file = file,
	};
	return definition;
}

static void define_symbols(const struct object *object, struct definitions *definitions)
{
	size_t i;

	for (i = 0; i < object->nr_symbols; i++) {
		const struct symbol *symbol = &object->symbols[i];
		const struct section *section = symbol->section;
		struct definition *definition;

		if (!symbol->common && (!section || !is_named(symbol) || is_private(symbol)))
			continue;
		definition = define(definitions, symbol->name, object->file);
		definition->is_data = !is_code(symbol);
		definition->key = key_of(object, symbol);
		definition->hash = mix(symbol->size, section ? section->align : symbol->value);
		if (section)
			definition->hash =
				mix(definition->hash, hash_range(object, section, symbol->value,
								 symbol->size, 0, definition));
	}
}

/* clang writes bitcode for -flto, and gcc an ELF object with this mark. */
static bool lacks_code(const struct object *object)
{
	size_t i;

	for (i = 0; i < object->nr_symbols; i++)
		if (!strcmp(object->symbols[i].name, "__gnu_lto_slim"))
			return true;
	return object->size >= 4 && !memcmp(object->bytes, "BC\xc0\xde", 4);
}

static int read_mapped(struct object *object, struct definitions *definitions)
{
	bool understood = read_sections(object), no_code = lacks_code(object);
	size_t i;

	if (understood && !no_code)
		define_symbols(object, definitions);
	else if (!no_code)
		define(definitions, object->file, object->file)->hash =
			mix_bytes(0, object->bytes, object->size);
	for (i = 0; i < object->nr_sections; i++) {
		free(object->sections[i].relocations);
		free(object->sections[i].named);
		free(object->sections[i].starts);
	}
	free(object->sections);
	free(object->symbols);
	return no_code ? -ENOEXEC : 0;
}

int object_read(const char *path, const char *file, struct definitions *definitions)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), ret;
	void *bytes = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return -errno;
	if (!fstat(fd, &status))
		bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED) {
		ret = -errno;
	} else {
		struct object object = { .bytes = bytes, .size = status.st_size, .file = file };

		ret = read_mapped(&object, definitions);
		munmap(bytes, status.st_size);
	}
	close(fd);
	return ret;
}

void definitions_free(struct definitions *definitions)
{
	size_t i;

	for (i = 0; i < definitions->count; i++) {
		free(definitions->all[i].name);
		free(definitions->all[i].uses);
	}
	free(definitions->all);
}
